#include "tracemill/models/pool.h"

#include <gtest/gtest.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <deque>

#include "tracemill/core/model.h"

namespace tracemill {
namespace {

constexpr int first_limit = 24;

class Seating : public testing::Test {
 protected:
  void TearDown() override {
    pool->close(std::make_exception_ptr(Stopped()));
    run();
  }

  void ask(int count, const Request& request = {}) {
    for (int i = 0; i < count; ++i) co_spawn(loop, take_seat(request), boost::asio::detached);
    run();
  }

  // Answers every seated request, those at the second replica `slowdown` times as slowly.
  void answer_all(double slowdown) {
    for (const Pool::Seat& seat : seats) {
      const double seconds = &seat.replica() == pool->replicas().data() ? 1 : slowdown;
      seat.replica().record(seat.flight(), {}, seat.flight().sent_at + seconds);
    }
    seats.clear();
  }

  void run() {
    loop.restart();
    loop.poll();
  }

  int at(std::size_t replica) const { return pool->replicas()[replica].in_flight(); }

  Loop loop;
  std::optional<Pool> pool{Allotment{.endpoints = {{"http://a"}, {"http://b"}}}};
  std::deque<Pool::Seat> seats;
  std::vector<std::uint64_t> orders_seated;

 private:
  Task<> take_seat(Request request) {
    Pool::Seat seat = co_await pool->acquire(request, nullptr);
    seats.push_back(std::move(seat));
    orders_seated.push_back(request.order);
  }
};

TEST_F(Seating, RequestsThatBeginAlikeStayTogetherUntilThatWouldLeaveAReplicaIdle) {
  ask(10, {.prefix = 7});
  EXPECT_EQ(at(0), 10);
  ask(10, {.prefix = 8});
  EXPECT_EQ(at(1), 10);
  ask(20, {.prefix = 7});
  EXPECT_EQ(at(0), first_limit);
  EXPECT_EQ(at(1), 16);
}

TEST_F(Seating, TheOldestQueryGoesFirst) {
  ask(2 * first_limit);
  ask(1, {.order = 9});
  ask(1, {.order = 4});
  seats.pop_front();
  run();
  EXPECT_EQ(orders_seated.back(), 4);
  EXPECT_EQ(pool->waiting(), 1);
}

TEST_F(Seating, NearTheEndAQueryThatHasHadFewerTurnsGoesFirst) {
  ask(2 * first_limit, {.prefix = 7});
  pool->expect(1e6);
  ask(1, {.order = 1, .turn = 9});
  pool->expect(100);
  ask(1, {.order = 2, .turn = 3, .prefix = 7});
  ask(1, {.order = 3, .turn = 1});
  ask(1, {.order = 4});
  EXPECT_EQ(pool->waiting_ahead_of_a_new_query(), 2);

  orders_seated.clear();
  seats.clear();
  run();
  EXPECT_EQ(orders_seated, (std::vector<std::uint64_t>{1, 4, 3, 2}));
  EXPECT_EQ(pool->waiting_ahead_of_a_new_query(), 0);
}

TEST_F(Seating, ALaterTurnDoesNotWaitForAnEndThatOnlySeemedNear) {
  ask(2 * first_limit);
  pool->expect(0);
  ask(1, {.order = 1, .turn = 9});
  pool->expect(1e6);
  ask(1, {.order = 2});
  EXPECT_EQ(pool->waiting_ahead_of_a_new_query(), 2);
  seats.pop_front();
  run();
  EXPECT_EQ(orders_seated.back(), 1);
}

TEST_F(Seating, ASlowReplicaIsStillUsedWhileHardQueriesHaveTurnsToCome) {
  ask(20);
  answer_all(4);
  pool->expect(0);
  ask(100, {.turn = 1});
  EXPECT_EQ(at(1), first_limit);
}

TEST_F(Seating, TheLastRequestsWaitForTheFastReplica) {
  ask(20);
  answer_all(4);
  pool->expect(0);
  ask(30);
  EXPECT_EQ(at(1), 0);
  EXPECT_EQ(pool->waiting(), 6);

  pool->expect(1000);
  pool->dispatch();
  run();
  EXPECT_EQ(at(1), 6);
}

TEST_F(Seating, ReplicasOfOneSpeedShareTheLastRequests) {
  ask(20);
  answer_all(1.2);
  pool->expect(0);
  ask(30);
  EXPECT_EQ(at(1), 15);
}

TEST_F(Seating, ASpareIsUsedOnlyWhileTheOthersAreDown) {
  pool.emplace(Allotment{.endpoints = {{"http://a"}, {.url = "http://b", .spare = true}}});
  ask(30);
  EXPECT_EQ(at(1), 0);
  const Pool::Seat& seat = seats.front();
  seat.replica().record(seat.flight(), {Fault::absent}, seat.flight().sent_at);
  seats.pop_front();
  run();
  EXPECT_EQ(at(1), 6);
}

TEST_F(Seating, LimitsOnRequestsAndOnTokensHoldBackTheSecondRequest) {
  for (const Allotment& slow : {Allotment{.endpoints = {{"http://a"}}, .requests_per_minute = 0.01},
                                Allotment{.endpoints = {{"http://a"}}, .tokens_per_minute = 1}}) {
    pool.emplace(slow);
    ask(2, {.sampling = {.max_tokens = 1000}});
    EXPECT_EQ(at(0), 1);
    TearDown();
    seats.clear();
  }
}

}  // namespace
}  // namespace tracemill
