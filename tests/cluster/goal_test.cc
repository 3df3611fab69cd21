#include "tracemill/cluster/goal.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace tracemill {
namespace {

TEST(Goal, EndsAtTheSameRowInWhateverOrderQueriesFinish) {
  const std::vector<std::uint32_t> kept{1, 0, 2, 0, 1, 2, 1};
  std::vector<Position> order{0, 1, 2, 3, 4, 5, 6};
  std::mt19937 chance(1);
  for (int trial = 0; trial < 50; ++trial) {
    std::ranges::shuffle(order, chance);
    Goal goal(4, 2);
    for (const Position position : order) goal.begin(position);
    for (const Position position : order) goal.finish(position, kept[position]);
    EXPECT_EQ(goal.end(), 5);
  }
}

TEST(Goal, AsksForTheLeastAtFirstAndForMoreAsQueriesDisappoint) {
  Goal goal(10, 1);
  ASSERT_EQ(goal.room(), 10);
  for (Position position = 0; position < 10; ++position) goal.begin(position);
  EXPECT_EQ(goal.room(), 0);
  for (Position position = 0; position < 10; ++position)
    goal.finish(position, position < 3 ? 1 : 0);
  EXPECT_EQ(goal.room(), 14);  // Seven more, at a yield of (3 + 4) / (10 + 4).
  EXPECT_FALSE(goal.end());
}

}  // namespace
}  // namespace tracemill
