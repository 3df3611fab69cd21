#include "tracemill/cluster/crew.h"

namespace tracemill {

void Crew::enlist(Setup setup) {
  post_.send(static_cast<int>(size()), std::move(setup));
  traffic_.emplace_back();
}

void Crew::note(int rank, const Report& report) {
  for (const Wish& wish : report.wishes) demands_[wish.lane].push_back({rank, wish.queries});
  if (!report.traffic.empty()) traffic_.at(rank) = report.traffic;
  if (report.is_last) ++stopped_;
}

std::optional<Crew::Demand> Crew::demand(Lane lane) const {
  const auto waiting = demands_.find(lane);
  if (waiting == demands_.end() || waiting->second.empty()) return std::nullopt;
  return waiting->second.front();
}

void Crew::supply(Batch batch) {
  std::deque<Demand>& waiting = demands_.at(batch.lane);
  post_.send(waiting.front().rank, std::move(batch));
  waiting.pop_front();
}

void Crew::halt(Halt halt) {
  if (halt <= halt_) return;
  halt_ = halt;
  for (std::size_t rank = 0; rank < size(); ++rank) post_.send(static_cast<int>(rank), halt);
}

TrafficByModel Crew::traffic() const {
  TrafficByModel total;
  for (const TrafficByModel& of_rank : traffic_) {
    for (const auto& [model, traffic] : of_rank) total[model] += traffic;
  }
  for (auto& [model, traffic] : total) traffic.busy_seconds /= static_cast<double>(size());
  return total;
}

}  // namespace tracemill
