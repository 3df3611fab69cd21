#pragma once

#include <cstdint>
#include <exception>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "tracemill/core/task.h"
#include "tracemill/models/replica.h"

namespace tracemill {

// One rank's part of a model: its replicas, and its share of the limits for the whole job.
struct Allotment {
  std::vector<Endpoint> endpoints;
  std::optional<std::uint32_t> max_concurrency;
  std::optional<double> requests_per_minute;
  std::optional<double> tokens_per_minute;
};

// Decides which waiting request goes to which replica, and when.
class Pool {
 public:
  // The right to have one request at one replica.
  class Seat {
   public:
    Seat(Pool& pool, Replica& replica, std::list<Flight>::iterator flight)
        : pool_(&pool), replica_(&replica), flight_(flight) {}
    Seat(Seat&& other) noexcept
        : pool_(std::exchange(other.pool_, nullptr)),
          replica_(other.replica_),
          flight_(other.flight_) {}
    Seat& operator=(Seat&&) = delete;
    ~Seat();

    Replica& replica() const { return *replica_; }
    Flight& flight() const { return *flight_; }

   private:
    Pool* pool_;
    Replica* replica_;
    std::list<Flight>::iterator flight_;
  };

  explicit Pool(const Allotment& allotment);

  // Waits in order of `request.order`. Takes `avoid` only if no other replica is up.
  Task<Seat> acquire(const Request& request, const Replica* avoid);

  // Corrects the estimate that was charged against tokens_per_minute.
  void settle(const Seat& seat, const Usage& usage);

  // About how many requests are still to come, beside those that wait. Near the end, a slow replica
  // gets no request that the others would finish sooner, and requests wait in order of their turn:
  // a query that needs many in a row must not be the last to begin.
  void expect(double requests);

  // Seats whoever can be seated. Call it when time has passed or a limit has risen.
  void dispatch();

  // Every acquire(), waiting or to come, throws `error`.
  void close(std::exception_ptr error);

  std::span<Replica> replicas() { return replicas_; }
  std::span<const Replica> replicas() const { return replicas_; }
  std::size_t waiting() const { return waiting_; }
  std::size_t waiting_ahead_of_a_new_query() const { return waiting_ - postponed_; }
  std::size_t in_flight() const;

  // The seats on the replicas that are up.
  std::size_t capacity() const;

 private:
  struct Waiter;
  struct Place {
    std::uint32_t turn;  // 0 unless the end is near.
    std::uint64_t order;
    auto operator<=>(const Place&) const = default;
  };
  using Queue = std::multimap<Place, Waiter*>;
  struct Affinity {
    std::uint64_t prefix = 0;
    std::size_t replica = 0;
  };

  bool is_near_end() const;
  bool may_send(double now) const;
  bool in_use(const Replica& replica) const;
  bool would_finish_last(const Replica& replica) const;
  bool can_take(const Replica& replica, double now) const;
  std::optional<std::size_t> emptiest(double now, const Replica* except) const;
  std::optional<std::size_t> home_of(const Waiter& waiter) const;
  bool seat_next(double now);
  void seat(Queue& queue, std::size_t replica, double now);
  void charge(double requests, double tokens, double now);

  Allotment allotment_;
  std::vector<Replica> replicas_;
  Queue unbound_;
  std::vector<Queue> bound_;  // By replica: requests whose beginning it has cached.
  std::vector<Affinity> affinities_;
  std::size_t waiting_ = 0;
  std::size_t postponed_ = 0;  // Those of them that wait behind every first turn.
  double to_come_ = std::numeric_limits<double>::infinity();
  std::exception_ptr closed_;

  double requests_paid_until_ = 0;
  double tokens_paid_until_ = 0;
  ByStage<std::optional<double>> usual_output_tokens_;
};

}  // namespace tracemill
