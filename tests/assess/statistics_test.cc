#include "tracemill/assess/statistics.h"

#include <gmock/gmock.h>

#include <cmath>

namespace tracemill {
namespace {

// From scipy.stats.binomtest(k, n).proportion_ci(method="wilson").
TEST(Share, HasWilsonsInterval) {
  const Estimate some = estimate({7, 20});
  EXPECT_DOUBLE_EQ(some.value, 0.35);
  EXPECT_NEAR(some.low, 0.1811918241, 1e-9);
  EXPECT_NEAR(some.high, 0.5671457233, 1e-9);
  EXPECT_NEAR(estimate({0, 10}).high, 0.2775327999, 1e-9);
  EXPECT_TRUE(std::isnan(estimate({0, 0}).value));
}

TEST(HarmonicMean, IsNotCertainOfAPerfectScore) {
  const Estimate perfect = harmonic_mean({10, 10}, {10, 10});
  EXPECT_EQ(perfect.value, 1);
  EXPECT_LT(perfect.low, 0.85);
  EXPECT_EQ(harmonic_mean({0, 10}, {10, 10}).value, 0);
  EXPECT_TRUE(std::isnan(harmonic_mean({0, 0}, {10, 10}).value));
}

TEST(HarmonicMean, HasTheIntervalOfTheOnlyUncertainShare) {
  const Estimate mean = harmonic_mean({7, 20}, {1'000'000'000, 1'000'000'000});
  const Estimate share = estimate({7, 20});
  EXPECT_NEAR(mean.low, 2 * share.low / (1 + share.low), 0.002);
  EXPECT_NEAR(mean.high, 2 * share.high / (1 + share.high), 0.002);
}

// From scipy.stats.spearmanr.
TEST(RankCorrelation, GivesTiesTheirMeanRank) {
  const std::vector<double> labels{1, 2, 2, 3, 5, 5, 4, 1};
  const std::vector<double> scores{0.1, 0.4, 0.2, 0.2, 0.9, 0.7, 0.9, 0.3};
  const Estimate rho = rank_correlation(labels, scores);
  EXPECT_NEAR(rho.value, 0.7484803434, 1e-9);
  EXPECT_NEAR(rho.low, -0.0222209650, 1e-9);
  EXPECT_TRUE(std::isnan(rank_correlation(labels, std::vector<double>(8, 3)).value));
  EXPECT_TRUE(std::isnan(rank_correlation({}, {}).value));
}

}  // namespace
}  // namespace tracemill
