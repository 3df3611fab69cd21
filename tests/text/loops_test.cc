#include "tracemill/text/loops.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <optional>

#include "text/random_text.h"
#include "tracemill/text/unicode.h"

namespace tracemill {
namespace {

std::optional<std::size_t> verdict_on(std::string_view text) {
  LoopDetector detector;
  return detector.feed(text) ? std::optional(detector.length()) : std::nullopt;
}

TEST(LoopDetector, LeavesNewTextAlone) {
  RandomText random(1);
  const std::string text = random.english(300'000) + random.chinese(100'000);
  LoopDetector detector;
  EXPECT_FALSE(detector.feed(text));
  EXPECT_EQ(detector.length(), text.size());
}

TEST(LoopDetector, StopsACycleOfAnyPeriodWithinAFewTurns) {
  RandomText random(2);
  for (const std::size_t period : {1, 2, 3, 7, 20, 64, 150, 600, 3000, 13'000}) {
    for (const std::string& cycle : {random.english(period), random.chinese(period)}) {
      const std::string start = random.english(2000);
      const auto length = verdict_on(start + repeat(cycle, 8 + 4000 / period));
      ASSERT_TRUE(length) << period;
      EXPECT_GT(*length, start.size() + 3 * cycle.size()) << period;
      EXPECT_LT(*length, start.size() + 5 * cycle.size() + 1200) << period;
    }
  }
}

TEST(LoopDetector, StopsEndlessDigitsAndSpace) {
  for (const char* cycle : {"0", "142857", "\n", "1, 2, "}) {
    EXPECT_LT(verdict_on(repeat(cycle, 20'000)).value_or(SIZE_MAX), 2000) << cycle;
  }
}

TEST(LoopDetector, StopsReshuffledSentences) {
  RandomText random(3);
  const std::string text = random.from({random.english(90), random.english(120), random.english(70),
                                        random.english(150), random.english(100)},
                                       400);
  EXPECT_LT(verdict_on(text).value_or(SIZE_MAX), 6000);
}

TEST(LoopDetector, StopsACycleWithAChangingWord) {
  RandomText random(4);
  const std::string frame = random.english(200);
  std::string text;
  while (text.size() < 30'000) text += frame + random.english(8);
  EXPECT_LT(verdict_on(text).value_or(SIZE_MAX), 4000);
}

TEST(LoopDetector, AllowsDozensOfNumberedCasesButNotHundreds) {
  const auto cases = [](int count) {
    std::string text;
    for (int i = 1; i <= count; ++i) {
      text += "Let me try the value " + std::to_string(i) + " next. No, that fails as well.\n";
    }
    return text;
  };
  EXPECT_FALSE(verdict_on(cases(30)));
  EXPECT_TRUE(verdict_on(cases(100)));
}

TEST(LoopDetector, AllowsALongTable) {
  std::string text;
  for (int day = 1; day <= 150; ++day) {
    text += "Day " + std::to_string(day) + ": " + std::to_string(day * day * 7) + " cells\n";
  }
  EXPECT_FALSE(verdict_on(text));
}

TEST(LoopDetector, AllowsThreeCopiesOfADraftAndAWideRule) {
  RandomText random(5);
  for (const std::size_t size : {100, 1000, 20'000}) {
    EXPECT_FALSE(verdict_on(repeat(random.english(size), 3) + random.english(100))) << size;
  }
  EXPECT_FALSE(verdict_on(repeat("-", 400) + random.english(100)));
}

TEST(LoopDetector, TheVerdictIsFinalAndIndependentOfChunking) {
  RandomText random(6);
  for (int i = 0; i < 100; ++i) {
    std::string text = random.chinese(random.below(500));
    const std::string cycle =
        random.chinese(1 + random.below(60)) + random.from({"😀", "7", "é"}, 2);
    text += repeat(cycle, 5000 / cycle.size());
    text += random.english(500);
    const auto length = verdict_on(text);
    ASSERT_TRUE(length);
    ASSERT_TRUE(is_utf8(text.substr(0, *length)));

    LoopDetector detector;
    for (std::size_t fed = 0; fed < text.size();) {
      const std::string_view chunk = std::string_view(text).substr(fed, random.below(2 + i));
      fed += chunk.size();
      ASSERT_EQ(detector.feed(chunk), fed > *length);
      ASSERT_EQ(detector.length(), std::min(fed, *length));
    }
  }
}

TEST(LoopDetector, StopsALoopOfBrokenText) { EXPECT_TRUE(verdict_on(repeat("\x80", 2000))); }

}  // namespace
}  // namespace tracemill
