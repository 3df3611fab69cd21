#include "tracemill/report/plan.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "tracemill/core/error.h"

namespace tracemill {
namespace {

using testing::ElementsAre;

// The expected figures are scipy's stats.t.interval and binomtest(...).proportion_ci("wilson").
TEST(Forecast, IsTheTextbookIntervalForAVastCorpus) {
  const Forecast total = forecast_total(std::vector<double>{2, 4, 4, 9, 11}, 1e12).times(1e-12);
  EXPECT_NEAR(total.value, 6, 1e-9);
  EXPECT_NEAR(total.low, 1.27188436, 1e-6);
  EXPECT_NEAR(total.high, 10.72811564, 1e-6);
  const Forecast count = forecast_count(7, 20, 1e12).times(1e-12);
  EXPECT_NEAR(count.low, 0.18119182, 1e-6);
  EXPECT_NEAR(count.high, 0.56714572, 1e-6);
  EXPECT_NEAR(forecast_count(0, 20, 1e12).high / 1e12, 0.16112516, 1e-6);
}

TEST(Forecast, IsExactWhenThePilotIsTheCorpus) {
  EXPECT_THAT(forecast_total(std::vector<double>{1, 5}, 2), testing::FieldsAre(6, 6, 6));
  EXPECT_THAT(forecast_count(3, 10, 10), testing::FieldsAre(3, 3, 3));
}

TEST(Forecast, HoldsTheTruthNineteenTimesInTwenty) {
  std::mt19937 random(1);
  std::vector<double> corpus(200);
  for (double& tokens : corpus) tokens = static_cast<double>(500 + random() % 1000);
  const double truth = std::accumulate(corpus.begin(), corpus.end(), 0.0);
  const auto is_long = [](double tokens) { return tokens > 1200; };
  const auto long_ones = static_cast<double>(std::ranges::count_if(corpus, is_long));
  int totals_held = 0;
  int counts_held = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::ranges::shuffle(corpus, random);
    const auto pilot = std::span(corpus).first(100);
    const Forecast total = forecast_total(pilot, 200);
    totals_held += total.low <= truth && truth <= total.high;
    const auto hits = static_cast<double>(std::ranges::count_if(pilot, is_long));
    const Forecast count = forecast_count(hits, 100, 200);
    counts_held += count.low <= long_ones && long_ones <= count.high;
  }
  EXPECT_NEAR(totals_held, 1900, 40);
  EXPECT_NEAR(counts_held, 1900, 50);
}

TEST(SplitGpus, EvensOutTheHours) {
  const std::vector<Demand> demands{{600, 2}, {200, 4}, {1, 1}};
  EXPECT_THAT(split_gpus(demands, 7), ElementsAre(1, 1, 1));
  EXPECT_THAT(split_gpus(demands, 21), ElementsAre(6, 2, 1));
  EXPECT_THROW(split_gpus(demands, 6), Error);
}

TEST(SplitGpus, LeavesOverWhatTheSlowestCannotUse) {
  EXPECT_THAT(split_gpus(std::vector<Demand>{{900, 4}, {1, 1}}, 8), ElementsAre(1, 1));
}

TEST(Bottleneck, IsTheModelThatWasFullLongestIfAnyWas) {
  Attempt attempt{.seconds = 100};
  attempt.models["a"].busy_seconds = 10;
  EXPECT_EQ(bottleneck_of(attempt), std::nullopt);
  attempt.models["b"].busy_seconds = 90;
  attempt.models["c"].busy_seconds = 50;
  EXPECT_EQ(bottleneck_of(attempt), "b");
}

}  // namespace
}  // namespace tracemill
