#include "simulator/batch.h"

#include <gmock/gmock.h>

namespace tracemill::sim {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// At this speed a cost in milliseconds takes as many seconds, which keeps the arithmetic exact.
constexpr double slow = 1e-3;

class BatchTest : public testing::Test {
 protected:
  PoolSpec pool{.slots = 2, .step_ms = 8, .sequence_ms = 1, .prefill_ms = 0.5};
  Meter meter;
  Batch batch{pool, slow, meter};
};

TEST_F(BatchTest, SequencesShareAStep) {
  Job brief{.output_tokens = 3};
  Job lengthy{.output_tokens = 5};
  batch.submit(brief);
  batch.submit(lengthy);
  EXPECT_THAT(batch.advance(29), IsEmpty());
  EXPECT_EQ(lengthy.produced, 2);
  EXPECT_THAT(batch.advance(30), ElementsAre(&brief));
  EXPECT_EQ(batch.next_change(), 30 + (2 * 9));
  EXPECT_THAT(batch.advance(48), ElementsAre(&lengthy));
  EXPECT_EQ(batch.next_change(), std::nullopt);
  EXPECT_EQ(meter.output_tokens, 8);
}

TEST_F(BatchTest, ALateCallLosesNoWork) {
  std::vector<Job> jobs(5, {.output_tokens = 10});
  for (Job& job : jobs) batch.submit(job);
  batch.advance(0);
  EXPECT_EQ(batch.advance(289).size(), 4);
  EXPECT_EQ(batch.next_change(), 100 + 100 + 90);
  EXPECT_EQ(meter.peak_running, 2);
  EXPECT_EQ(meter.peak_waiting, 3);
}

TEST_F(BatchTest, ANewJobJoinsAfterTheCurrentStep) {
  Job first{.output_tokens = 100};
  Job second{.output_tokens = 1, .arrival = 10};
  batch.submit(first);
  batch.submit(second);
  batch.advance(18);
  EXPECT_EQ(batch.next_change(), 18 + 10);
}

TEST_F(BatchTest, CancellingFreesASlot) {
  std::vector<Job> jobs(3, {.output_tokens = 10});
  for (Job& job : jobs) batch.submit(job);
  batch.advance(20);
  batch.cancel(jobs[0]);
  batch.advance(20);
  EXPECT_THAT(batch.running(), ElementsAre(&jobs[1], &jobs[2]));
  EXPECT_EQ(meter.waiting, 0);
}

TEST_F(BatchTest, OnlyUncachedTokensArePrefilled) {
  const std::string prompt(160, 'a');
  Job cold{.prompt = prompt, .prompt_tokens = 40};
  Job warm{.prompt = prompt, .prompt_tokens = 40, .arrival = 100};
  batch.submit(cold);
  batch.advance(0);
  EXPECT_EQ(batch.next_change(), 20);
  batch.submit(warm);
  batch.advance(100);
  EXPECT_EQ(warm.cached_tokens, 32);
  EXPECT_EQ(batch.next_change(), 104);
}

TEST(PrefixCache, MatchesFromTheStartAndForgetsFromTheEnd) {
  const std::string a(64, 'a');
  const std::string b(64, 'b');
  PrefixCache cache(48);
  EXPECT_EQ(cache.use(a + b, 32), 0);
  EXPECT_EQ(cache.use(b + b, 32), 0);
  EXPECT_EQ(cache.use(a + b, 32), 16);
  EXPECT_EQ(cache.use(a + b, 32), 32);
}

}  // namespace
}  // namespace tracemill::sim
