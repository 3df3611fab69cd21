#include "tracemill/cluster/gauge.h"

#include <fmt/core.h>

#include <cmath>

#include "tracemill/core/scores.h"

namespace tracemill {
namespace {

constexpr std::size_t window = 100;
constexpr std::size_t fewest_queries = 10;

// The replies to one query fail together, so the margin goes by the number of queries. This is 2.4
// standard errors of a share near one half.
constexpr double margin_of_one_query = 1.2;

}  // namespace

// A transient fault is the retries' business, and says nothing about the recipe.
UnusableGauge::Count UnusableGauge::count(const Outcome& outcome, Stage stage) {
  Count count;
  const auto add = [&]<class Status>(Status status) {
    if (status == Status::skipped || status == Status::failed) return;
    ++count.replies;
    if (status != Status::ok) ++count.unusable;
  };
  if (stage == Stage::screen && outcome.screening.call != ScoreStatus::none)
    add(outcome.screening.call);
  if (stage == Stage::evolve) {
    for (const Candidate& candidate : outcome.candidates) {
      if (candidate.status == QueryStatus::call_failed) continue;
      const bool is_lost = candidate.status == QueryStatus::unusable ||
                           candidate.status == QueryStatus::call_refused;
      add(is_lost ? ScoreStatus::unusable : ScoreStatus::ok);
    }
  }
  for (const Trace& trace : outcome.traces) {
    if (stage == Stage::generate) {
      add(trace.status);
    } else if (stage == Stage::quorum && trace.scored[stage] == ScoreStatus::ok) {
      for (const int rating : trace.ratings)
        add(rating > 0 ? ScoreStatus::ok : ScoreStatus::unusable);
    } else if (trace.scored[stage] != ScoreStatus::none) {
      add(trace.scored[stage]);
    }
  }
  return count;
}

void UnusableGauge::begin(std::uint64_t query) {
  begun_.push_back(query);
  unsettled_.emplace(query, std::nullopt);
}

void UnusableGauge::finish(std::uint64_t query, const Outcome& outcome,
                           const ByStage<std::string>& trouble) {
  if (!unsettled_.contains(query)) return;
  ByStage<Count>& counts = unsettled_.at(query).emplace();
  for (std::size_t index = 0; index < names_of<Stage>.size(); ++index) {
    const auto stage = static_cast<Stage>(index);
    counts[stage] = count(outcome, stage);
    if (counts[stage].unusable > 0) example_[stage] = trouble[stage];
  }
  for (; !begun_.empty() && unsettled_.at(begun_.front()); begun_.pop_front()) {
    add(*unsettled_.extract(begun_.front()).mapped());
  }
}

void UnusableGauge::add(const ByStage<Count>& counts) {
  for (std::size_t index = 0; index < names_of<Stage>.size(); ++index) {
    std::deque<Count>& latest = latest_.values[index];
    if (counts.values[index].replies > 0) latest.push_back(counts.values[index]);
    if (latest.size() > window) latest.pop_front();
  }
}

std::optional<std::string> UnusableGauge::complaint(bool must_be_sure) const {
  for (std::size_t index = 0; index < names_of<Stage>.size(); ++index) {
    const auto stage = static_cast<Stage>(index);
    const std::size_t queries = latest_[stage].size();
    if (queries < (must_be_sure ? fewest_queries : 1)) continue;
    Count total;
    for (const Count& counted : latest_[stage]) {
      total.replies += counted.replies;
      total.unusable += counted.unusable;
    }
    const double margin = must_be_sure ? margin_of_one_query / std::sqrt(queries) : 0;
    if (total.unusable / total.replies <= limit_ + margin) continue;
    return fmt::format(
        "{} of {} `{}` replies to the last {} queries were unusable, and `max_unusable` is {}. "
        "For example, {}",
        total.unusable, total.replies, name_of(stage), queries, limit_, example_[stage]);
  }
  return std::nullopt;
}

}  // namespace tracemill
