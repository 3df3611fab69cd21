#include "tracemill/models/replica.h"

#include <gtest/gtest.h>

namespace tracemill {
namespace {

class Silence : public testing::Test {
 protected:
  bool is_hung_up_at(double now, std::optional<ServerLoad> load = {}) {
    replica.adapt(false, load, now);
    replica.hang_up_on_silence(600, now);
    return flight.hang_up.stop_requested();
  }

  void answer_one(double sent_at, double now) {
    Flight& other = *replica.begin_flight(Stage::steps, sent_at);
    replica.heard(other, false, now);
    replica.record(other, {}, now);
  }

  Replica replica{{.sharers = 4}};
  Flight& flight = *replica.begin_flight(Stage::steps, 1000);
};

TEST_F(Silence, ASlowRequestAmongFastOnesGetsTheWholeTimeout) {
  for (int second = 1001; second < 1700; ++second) answer_one(second, second + 0.1);
  EXPECT_FALSE(is_hung_up_at(1599));
  EXPECT_TRUE(is_hung_up_at(1700));
}

TEST_F(Silence, WaitingBehindEarlierRequestsIsNoTimeout) {
  answer_one(999, 1500);
  EXPECT_FALSE(is_hung_up_at(2000));
  EXPECT_TRUE(is_hung_up_at(2101));
}

TEST_F(Silence, WaitingBehindOtherRanksIsNoTimeoutWhileTheServerWorks) {
  EXPECT_FALSE(is_hung_up_at(1700, ServerLoad{1, 3, 500}));
  EXPECT_FALSE(is_hung_up_at(2400, ServerLoad{1, 3, 900}));
  EXPECT_TRUE(is_hung_up_at(3100, ServerLoad{1, 3, 900}));
}

TEST_F(Silence, AServerThatSaysItIsIdleHasLostTheRequest) {
  EXPECT_FALSE(is_hung_up_at(1001, ServerLoad{}));
  flight.failures = 1;
  EXPECT_FALSE(is_hung_up_at(1012, ServerLoad{}));
  flight.failures = 0;
  EXPECT_TRUE(is_hung_up_at(1012, ServerLoad{}));
}

TEST(Pace, IgnoresTheLastRepliesOfAnEmptyingBatchButFollowsALastingLightLoad) {
  Replica replica{{}};
  const auto answer = [&](int count, double seconds) {
    for (int i = 0; i < count; ++i) {
      const auto flight = replica.begin_flight(Stage::generate, 0);
      replica.record(*flight, {}, seconds);
      replica.end_flight(flight);
    }
  };
  std::vector<std::list<Flight>::iterator> others(80);
  for (auto& other : others) other = replica.begin_flight(Stage::generate, 0);
  answer(200, 2);
  for (const auto other : others) replica.end_flight(other);
  answer(30, 1);
  EXPECT_NEAR(replica.pace().value_or(0), 2, 0.01);
  answer(300, 1);
  EXPECT_NEAR(replica.pace().value_or(0), 1, 0.01);
}

}  // namespace
}  // namespace tracemill
