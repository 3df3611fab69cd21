#include "tracemill/models/pool.h"

#include <algorithm>
#include <cmath>

#include "tracemill/core/clock.h"

namespace tracemill {
namespace {

// A collision only costs a cache miss on the server.
constexpr std::size_t remembered_prefixes = 1 << 14;

// Unused rate is kept this long, so that the tick between dispatches loses none.
constexpr double rate_credit_s = 0.25;

// A run ends with the longest of its last requests, which takes about this many times the usual.
constexpr double straggler_factor = 2.5;
constexpr double clearly_slower = 1.4;

// The end is near when the requests to come would fill the seats this many times: enough other work
// to hide a query that writes its ten traces one after another.
constexpr double last_rounds = 16;

// A query that is not done after its first turn is a hard one, and may take about this many more.
constexpr std::size_t further_turns = 5;

double prompt_tokens_in(const Request& request) {
  double bytes = 0;
  for (const Message& message : request.messages) {
    bytes += static_cast<double>(message.content.size());
  }
  return bytes / 3;
}

}  // namespace

struct Pool::Waiter {
  const Request& request;
  const Replica* avoid;
  bool is_postponed;
  std::optional<Seat> seat;
  Signal called;
};

Pool::Seat::~Seat() {
  if (pool_ == nullptr) return;
  replica_->end_flight(flight_);
  pool_->dispatch();
}

Pool::Pool(const Allotment& allotment)
    : allotment_(allotment),
      replicas_(allotment.endpoints.begin(), allotment.endpoints.end()),
      bound_(replicas_.size()),
      affinities_(remembered_prefixes) {}

Task<Pool::Seat> Pool::acquire(const Request& request, const Replica* avoid) {
  if (closed_) std::rethrow_exception(closed_);
  const std::uint32_t turn = is_near_end() ? request.turn : 0;
  Waiter waiter{request, avoid, turn > 0};
  const std::optional<std::size_t> home = home_of(waiter);
  (home ? bound_[*home] : unbound_).emplace(Place{turn, request.order}, &waiter);
  ++waiting_;
  if (turn > 0) ++postponed_;
  dispatch();
  if (!waiter.seat) co_await waiter.called.wait();
  if (closed_) std::rethrow_exception(closed_);
  co_return std::move(*waiter.seat);
}

void Pool::expect(double requests) {
  to_come_ = requests;
  if (postponed_ == 0 || is_near_end()) return;
  // The end only seemed near, and they must not wait for the real one.
  const auto bring_forward = [](Queue& queue) {
    while (!queue.empty() && queue.rbegin()->first.turn > 0) {
      auto last = queue.extract(std::prev(queue.end()));
      last.key().turn = 0;
      last.mapped()->is_postponed = false;
      queue.insert(std::move(last));
    }
  };
  bring_forward(unbound_);
  std::ranges::for_each(bound_, bring_forward);
  postponed_ = 0;
}

bool Pool::is_near_end() const { return to_come_ < last_rounds * static_cast<double>(capacity()); }

void Pool::dispatch() {
  if (waiting_ == 0) return;
  const double now = steady_seconds();
  while (waiting_ > 0 && may_send(now) && seat_next(now)) {
  }
}

bool Pool::may_send(double now) const {
  return now >= requests_paid_until_ && now >= tokens_paid_until_ &&
         (!allotment_.max_concurrency || in_flight() < *allotment_.max_concurrency);
}

bool Pool::in_use(const Replica& replica) const {
  return !replica.endpoint().spare || std::ranges::all_of(replicas_, [](const Replica& own) {
    return own.endpoint().spare || own.is_down();
  });
}

// Times are in units of a usual request's work.
bool Pool::would_finish_last(const Replica& replica) const {
  const std::optional<double> pace = replica.pace();
  if (!pace || std::isinf(to_come_) || replica.is_down()) return false;
  double throughput = 0;
  double slowest_other = 0;
  for (const Replica& other : replicas_) {
    if (other.is_down() || other.endpoint().spare) continue;
    if (!other.pace() || *other.pace() * clearly_slower > *pace) continue;
    throughput += other.limit() / *other.pace();
    slowest_other = std::max(slowest_other, *other.pace());
  }
  const double requests = static_cast<double>(waiting_ + further_turns * postponed_) + to_come_;
  return requests < throughput * straggler_factor * (*pace - slowest_other);
}

bool Pool::can_take(const Replica& replica, double now) const {
  return replica.has_seat(now) && !would_finish_last(replica);
}

std::optional<std::size_t> Pool::emptiest(double now, const Replica* except) const {
  std::optional<std::size_t> best;
  double least = 0;
  for (std::size_t i = 0; i < replicas_.size(); ++i) {
    const Replica& replica = replicas_[i];
    if (&replica == except || !can_take(replica, now) || !in_use(replica)) continue;
    constexpr double local_advantage = 0.1;
    const double fill = static_cast<double>(replica.in_flight()) / replica.limit() -
                        (replica.endpoint().local ? local_advantage : 0);
    if (!best || fill < least) {
      best = i;
      least = fill;
    }
  }
  return best;
}

// Where the request had best go: a retry to another replica, and otherwise to the one that has its
// beginning cached.
std::optional<std::size_t> Pool::home_of(const Waiter& waiter) const {
  const auto is_fit = [&](const Replica& replica) {
    return &replica != waiter.avoid && !replica.is_down() && in_use(replica) &&
           !would_finish_last(replica);
  };
  if (waiter.avoid != nullptr) {
    const auto failed = static_cast<std::size_t>(waiter.avoid - replicas_.data());
    for (std::size_t step = 1; step < replicas_.size(); ++step) {
      const std::size_t next = (failed + step) % replicas_.size();
      if (is_fit(replicas_[next])) return next;
    }
    return std::nullopt;
  }
  // A replica's own queue is served first, which would undo the order of the turns.
  if (waiter.is_postponed) return std::nullopt;
  const std::uint64_t prefix = waiter.request.prefix;
  const Affinity& affinity = affinities_[prefix % affinities_.size()];
  const bool cached = prefix != 0 && affinity.prefix == prefix;
  return cached && is_fit(replicas_[affinity.replica]) ? std::optional(affinity.replica)
                                                       : std::nullopt;
}

// Returns false when there is nothing more to do.
bool Pool::seat_next(double now) {
  for (std::size_t i = 0; i < replicas_.size(); ++i) {
    if (bound_[i].empty() || !can_take(replicas_[i], now)) continue;
    seat(bound_[i], i, now);
    return true;
  }
  const std::optional<std::size_t> free = emptiest(now, nullptr);
  if (!free) return false;
  if (!unbound_.empty()) {
    // A sibling may have been seated since this request began to wait.
    if (const std::optional<std::size_t> home = home_of(*unbound_.begin()->second)) {
      bound_[*home].insert(unbound_.extract(unbound_.begin()));
    } else {
      seat(unbound_, *free, now);
    }
    return true;
  }
  // An idle replica costs more than a cache miss.
  for (std::size_t i = 0; i < replicas_.size(); ++i) {
    if (bound_[i].empty()) continue;
    const Replica* avoid = replicas_[i].is_down() ? nullptr : bound_[i].begin()->second->avoid;
    if (const std::optional<std::size_t> other = emptiest(now, avoid)) {
      seat(bound_[i], *other, now);
      return true;
    }
  }
  return false;
}

void Pool::seat(Queue& queue, std::size_t replica, double now) {
  Waiter& waiter = *queue.begin()->second;
  if (waiter.is_postponed) --postponed_;
  queue.erase(queue.begin());
  --waiting_;
  const Request& request = waiter.request;
  if (request.prefix != 0) {
    affinities_[request.prefix % affinities_.size()] = {request.prefix, replica};
  }
  const auto flight = replicas_[replica].begin_flight(request.stage, now);
  flight->tokens_charged = prompt_tokens_in(request) + usual_output_tokens_[request.stage].value_or(
                                                           request.sampling.max_tokens / 4.0);
  charge(1, flight->tokens_charged, now);
  waiter.seat.emplace(*this, replicas_[replica], flight);
  waiter.called.notify();
}

void Pool::settle(const Seat& seat, const Usage& usage) {
  const Flight& flight = seat.flight();
  std::optional<double>& usual = usual_output_tokens_[flight.stage];
  usual = 0.9 * usual.value_or(usage.output_tokens) + 0.1 * usage.output_tokens;
  if (usage.prompt_tokens == 0) return;
  charge(0, usage.prompt_tokens + usage.output_tokens - flight.tokens_charged, steady_seconds());
}

void Pool::charge(double requests, double tokens, double now) {
  const auto pay = [&](double& paid_until, double amount, std::optional<double> per_minute) {
    if (per_minute)
      paid_until = std::max(paid_until, now - rate_credit_s) + 60 * amount / *per_minute;
  };
  pay(requests_paid_until_, requests, allotment_.requests_per_minute);
  pay(tokens_paid_until_, tokens, allotment_.tokens_per_minute);
}

void Pool::close(std::exception_ptr error) {
  if (closed_) return;
  closed_ = std::move(error);
  for (Queue& queue : bound_) unbound_.merge(queue);
  for (const auto& [order, waiter] : unbound_) waiter->called.notify();
  unbound_.clear();
  waiting_ = postponed_ = 0;
}

std::size_t Pool::in_flight() const {
  std::size_t total = 0;
  for (const Replica& replica : replicas_) total += replica.in_flight();
  return total;
}

std::size_t Pool::capacity() const {
  std::size_t total = 0;
  for (const Replica& replica : replicas_) {
    if (!replica.is_down() && in_use(replica)) total += replica.limit();
  }
  return std::min<std::size_t>(total, allotment_.max_concurrency.value_or(total));
}

}  // namespace tracemill
