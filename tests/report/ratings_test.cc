#include "tracemill/report/ratings.h"

#include <gtest/gtest.h>

#include <cmath>

namespace tracemill {
namespace {

// One string an expert and one digit a trace; 0 abstains.
Ratings ratings_of(const std::vector<std::string>& experts) {
  Ratings panel(experts.size());
  for (std::size_t trace = 0; trace < experts[0].size(); ++trace) {
    std::vector<std::uint8_t> ratings;
    ratings.reserve(experts.size());
    for (const std::string& expert : experts) ratings.push_back(expert[trace] - '0');
    panel.add(ratings);
  }
  return panel;
}

// Krippendorff's example with four observers and missing values. The expected figures are those of
// the Python package krippendorff 0.9.0, with level_of_measurement="ordinal".
TEST(Ratings, AlphaEqualsAPublishedPackages) {
  const Ratings panel =
      ratings_of({"123321412000", "123322412503", "033323422510", "123324412510"});
  EXPECT_NEAR(panel.alpha(), 0.8153875037548814, 1e-12);
  EXPECT_NEAR(panel.alpha(0, 2), 0.53125, 1e-12);
  EXPECT_NEAR(panel.alpha(3, 1), 0.8767814251401121, 1e-12);
  EXPECT_EQ(panel.alpha(1, 3), panel.alpha(3, 1));
}

TEST(Ratings, AlphaIsOneForAgreementAndNegativeForOpposition) {
  EXPECT_EQ(ratings_of({"12345", "12345"}).alpha(), 1);
  EXPECT_LT(ratings_of({"1515", "5151"}).alpha(), 0);
}

TEST(Ratings, AlphaIsUndefinedWithoutPairsOrWithoutVariety) {
  EXPECT_TRUE(std::isnan(ratings_of({"12345"}).alpha()));
  EXPECT_TRUE(std::isnan(ratings_of({"1200", "0034"}).alpha()));
  EXPECT_TRUE(std::isnan(ratings_of({"444", "444"}).alpha()));
}

TEST(Ratings, LeniencyComparesOnlyTracesThatOthersRatedToo) {
  const Ratings panel = ratings_of({"551", "340", "400"});
  EXPECT_DOUBLE_EQ(panel.leniency(0), (1.5 + 1) / 2);
  EXPECT_DOUBLE_EQ(panel.leniency(1), (-1.5 - 1) / 2);
  EXPECT_DOUBLE_EQ(panel.leniency(2), 0);
  EXPECT_EQ(panel.ratings_by(2), (Ratings::Counts{2, 0, 0, 0, 1, 0}));
  EXPECT_TRUE(std::isnan(ratings_of({"12"}).leniency(0)));
}

}  // namespace
}  // namespace tracemill
