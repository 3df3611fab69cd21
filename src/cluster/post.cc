#include "tracemill/cluster/post.h"

#include "tracemill/cluster/console.h"
#include "tracemill/core/clock.h"
#include "tracemill/core/codec.h"

namespace tracemill {
namespace {

constexpr double idle_poll_s = 0.005;
constexpr double busy_poll_s = 0.001;

// Missed pulses are counted rather than timed, so that a suspended job survives its resumption.
constexpr int pulse_s = 5;
constexpr int most_pulses_missed = 24;

// Too short to be encoded messages.
constexpr std::string_view pulse = "p";
constexpr std::string_view farewell = "f";

}  // namespace

Post::Post(World& world) : world_(world) {
  for (int rank = 0; rank < world.size(); ++rank) {
    if ((rank == 0) != (world.rank() == 0)) pulses_missed_[rank] = 0;
  }
}

void Post::send(int rank, Order order) {
  if (rank == 0) return orders_.put(std::move(order));
  world_.send(rank, encode(order));
  sent_.notify();
}

void Post::send(Report report) {
  if (world_.rank() == 0) return reports_.put({0, std::move(report)});
  world_.send(0, encode(report));
  sent_.notify();
}

void Post::close() {
  closed_ = true;
  if (world_.rank() == 0) return;
  world_.send(0, std::string(farewell));
  sent_.notify();
}

// A large letter leaves only when its receiver takes it, so rank 0 listens until every farewell.
bool Post::is_finished() const {
  return closed_ && !world_.is_transferring() && (world_.rank() != 0 || pulses_missed_.empty());
}

Task<> Post::deliver() {
  if (world_.size() == 1) co_return;
  double pulsed_at = steady_seconds();
  while (!is_finished()) {
    collect();
    if (steady_seconds() - pulsed_at > pulse_s) {
      pulsed_at = steady_seconds();
      take_pulses();
    }
    co_await sent_.wait_for(world_.is_transferring() ? busy_poll_s : idle_poll_s);
  }
}

void Post::collect() {
  while (const std::optional<Letter> letter = world_.receive()) {
    pulses_missed_[letter->from] = 0;
    if (letter->bytes == pulse) continue;
    if (letter->bytes == farewell) {
      pulses_missed_.erase(letter->from);
    } else if (world_.rank() == 0) {
      reports_.put({letter->from, decode<Report>(letter->bytes)});
    } else {
      orders_.put(decode<Order>(letter->bytes));
    }
  }
}

void Post::take_pulses() {
  for (auto& [rank, missed] : pulses_missed_) {
    if (!closed_) world_.send(rank, std::string(pulse));
    if (++missed <= most_pulses_missed) continue;
    if (world_.rank() <= 1) {
      complain(
          fmt::format("rank {} on {} has been silent for {} s. The same command resumes the run.",
                      rank, world_.hosts()[rank], pulse_s * most_pulses_missed));
    }
    World::abort();
  }
}

}  // namespace tracemill
