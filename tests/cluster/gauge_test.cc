#include "tracemill/cluster/gauge.h"

#include <gmock/gmock.h>

namespace tracemill {
namespace {

using testing::HasSubstr;
using testing::Optional;

void add(UnusableGauge& gauge, int queries, ScoreStatus status) {
  Trace trace{.status = TraceStatus::ok};
  trace.scored[Stage::steps] = status;
  ByStage<std::string> trouble;
  trouble[Stage::steps] = "it said no";
  Outcome outcome;
  outcome.traces = {trace, trace};
  for (int i = 0; i < queries; ++i) {
    gauge.begin(i);
    gauge.finish(i, outcome, trouble);
  }
}

TEST(UnusableGauge, WaitsForTenQueriesAndThenShowsItsNumbers) {
  UnusableGauge gauge(0.5);
  add(gauge, 9, ScoreStatus::unusable);
  EXPECT_FALSE(gauge.alarm());
  EXPECT_TRUE(gauge.warning());
  add(gauge, 1, ScoreStatus::unusable);
  EXPECT_THAT(gauge.alarm(), Optional(AllOf(HasSubstr("20 of 20 `steps`"), HasSubstr("said no"))));
}

TEST(UnusableGauge, NoticesAChangeLateInALongRunButNotABadPatch) {
  UnusableGauge gauge(0.5);
  add(gauge, 5000, ScoreStatus::ok);
  add(gauge, 55, ScoreStatus::unusable);
  EXPECT_FALSE(gauge.alarm());
  add(gauge, 15, ScoreStatus::unusable);
  EXPECT_TRUE(gauge.alarm());
}

TEST(UnusableGauge, QuickFailuresCountOnlyWithTheSlowQueriesBeforeThem) {
  UnusableGauge gauge(0.5);
  gauge.begin(999);
  add(gauge, 50, ScoreStatus::too_long);
  EXPECT_FALSE(gauge.alarm());
  gauge.finish(999, {}, {});
  EXPECT_TRUE(gauge.alarm());
}

TEST(UnusableGauge, IgnoresFaultsAndSkippedScores) {
  UnusableGauge gauge(0.5);
  add(gauge, 50, ScoreStatus::failed);
  add(gauge, 50, ScoreStatus::skipped);
  EXPECT_FALSE(gauge.warning());
}

}  // namespace
}  // namespace tracemill
