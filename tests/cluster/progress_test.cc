#include "tracemill/cluster/progress.h"

#include <gtest/gtest.h>

namespace tracemill {
namespace {

TEST(Progress, ThePaceLeavesOutResumedQueriesAndTheWaitForServers) {
  Speedometer speedometer;
  Status status{
      .seconds = 500,
      .progress = {.queries = 10'000, .is_reading = false, .done = 1000, .resumed = 1000}};
  speedometer.update(status);
  status.seconds += 60;
  status.progress.done += 30;
  status.progress.kept = 700;
  status.models["qwq"] = {.output_tokens = 50'000, .streaming_tokens = 10'000};
  speedometer.update(status);
  EXPECT_EQ(progress_line(status),
            "1030/10000 queries, 700 kept, 30.0 queries/min, 1000 tokens/s, 4h 59m left");
}

TEST(Progress, DurationsHaveTwoUnits) {
  EXPECT_EQ(duration_text(59.6), "1m 00s");
  EXPECT_EQ(duration_text(3 * 86400 + 7200), "3d 2h");
}

}  // namespace
}  // namespace tracemill
