#include "tracemill/text/rating.h"

#include <gtest/gtest.h>

namespace tracemill {
namespace {

void expect_all(std::optional<int> rating, std::initializer_list<std::string_view> replies) {
  for (const std::string_view reply : replies) EXPECT_EQ(read_rating(reply), rating) << reply;
}

TEST(ReadRating, ReadsABareNumberInAnyDress) {
  expect_all(4, {"4", " 4.\n", "**4**", "４", "4.0", "[[4]]", "(4)", "Four", "四", "4。", "- 4",
                 "$\\boxed{4}$", "<score>4</score>", "```\n4\n```", "4 stars", "4分", "四分"});
  expect_all(1, {"1", "1.", "One.", "一分"});
  expect_all(5, {"5", "5!", "五星"});
}

TEST(ReadRating, TheScaleIsNotTheRating) {
  expect_all(4, {"4/5", "4 / 5", "4 out of 5", "four out of five", "4 stars out of 5", "4.0/5.0",
                 "On a scale of 1 to 5, I give it a 4", "Rating (1-5): 4", "4分（满分5分）",
                 "Score out of 5: 4", "在1到5分之间，我给4分。", "I rate it 4 on a 5-point scale.",
                 "On a scale from 1 to 5, with 5 being the best, this is a 4.", "4 (out of 5)"});
  expect_all(1, {"1/5", "1 out of 5"});
}

TEST(ReadRating, ReadsLabelsAndSentences) {
  expect_all(4, {"Rating: 4.", "**Rating:** 4", "评分：4分", "评分为四分。", "Rating - 4",
                 R"({"rating": 4})", R"({"errors": 2, "score": "4"})", "Score:\n4", "Answer: 4",
                 "I would rate this response a 4.", "I'd say 4.", "It deserves a solid 4.",
                 "Rating: 4 The steps are sound.", "回答十分准确，可以打4分。", "My rating is 4",
                 "The rating would be **4** because it is clear.", "Clear and correct. 4"});
}

TEST(ReadRating, IgnoresNumbersInTheExplanation) {
  expect_all(4, {"4\n\nBecause of 3 things that it omits.", "4. It misses 2 causes.",
                 "4 - 2 minor slips", "4/5. With a dose it would be 5/5.", "4分。扣1分是因为太长。",
                 "4\nAn Apgar score of 3 is indeed low.", "Step 2 has 1 slip.\n\n4",
                 "1. Clear\n2. Correct\nRating: 4", "It gives 1-10 mg of B12. Rating: 4",
                 "I would not give it a 5; I give it a 4.", "4 回答基本准确", "4, one slip aside"});
}

TEST(ReadRating, TheOverallRatingOutranksThoseOfParts) {
  expect_all(
      4, {"Clarity: 5/5\nAccuracy: 3/5\nOverall: 4/5", "清晰度：5分\n准确性：3分\n综合评分：4分",
          R"({"clarity_score": 5, "final_score": 4})", "Clarity 5/5. Overall, 4/5."});
}

TEST(ReadRating, SkipsAThinkBlock) {
  expect_all(4, {"<think>Rating: 2? No.</think>\n4", "Perhaps 3/5.</think>4"});
  expect_all(std::nullopt, {"<think>Rating: 4", "<think>4</think>"});
}

TEST(ReadRating, AbstainsWhenTheReplyWavers) {
  expect_all(std::nullopt, {"3 or 4", "3-4", "3–4/5", "3~4分", "3分或4分", "三到四分", "4.5", "4,5",
                            "4.5/5", "四分半", "3, maybe 4", "Between 3 and 4", "Rating: 3 to 4",
                            "Rating: 3\nRating: 5", "Clarity: 5/5\nAccuracy: 2/5", "3 4", "3\n4"});
}

TEST(ReadRating, AbstainsOffTheScale) {
  expect_all(std::nullopt, {"0", "6", "10", "45", "-1", "Rating: −3", ".5", "4/10", "3/4", "4%",
                            "4 out of 10", "On a scale of 1 to 10, I give it a 4", "十四分",
                            "4分（满分10分）", "Rating (1-10): 4", "99999999999999999994"});
}

TEST(ReadRating, AbstainsWithoutARating) {
  expect_all(std::nullopt, {"", "\n\n", "::::", "A fine answer.", "It lists 3 drugs.", "1-5",
                            "The slip is in step 3.", "One of the best.", "2型糖尿病的回答",
                            "四分之一", "3 things are wrong", "1. The answer is",
                            "1 - poor\n2 - fair", "5分钟", "Please rate from 1 to 5.", "\xFF\xE5"});
}

}  // namespace
}  // namespace tracemill
