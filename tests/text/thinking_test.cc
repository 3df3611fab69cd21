#include "tracemill/text/thinking.h"

#include <gtest/gtest.h>

#include "text/random_text.h"
#include "tracemill/text/unicode.h"

namespace tracemill {
namespace {

std::string split(std::string_view field, std::string_view content) {
  const auto [reasoning, answer] = split_thinking(field, content);
  return std::string(reasoning) + "|" + std::string(answer);
}

TEST(SplitThinking, ReadsEveryServersLayout) {
  EXPECT_EQ(split("\nwhy\n", "\n\nwhat"), "why|what");
  EXPECT_EQ(split("", "<think>\nwhy\n</think>\n\nwhat"), "why|what");
  EXPECT_EQ(split("", "why\n</think>\n\nwhat"), "why|what");
  EXPECT_EQ(split("why", "<think>why</think>what"), "why|what");
  EXPECT_EQ(split("\n", " what "), "|what");
  EXPECT_EQ(split("", "<think>\n\n</think>\n\nwhat"), "|what");
}

TEST(SplitThinking, UnfinishedReasoningIsNoAnswer) {
  EXPECT_EQ(split("", "<think>why"), "why|");
  EXPECT_EQ(split("", "why</think>\n"), "why|");
  EXPECT_EQ(split("why", ""), "why|");
  EXPECT_EQ(split("why", "<think>why"), "why|");
  EXPECT_EQ(split("why", "why</think>"), "why|");
  EXPECT_EQ(split("", "<think>why</think><think>more"), "why</think><think>more|");
}

TEST(SplitThinking, DropsStrayTags) {
  EXPECT_EQ(split("<think>why</think>", "</think>what</think>"), "why|what");
  EXPECT_EQ(split("", "<think><think>why</think>\n</think>what</think>"), "why|what");
}

TEST(SplitThinking, TheAnswerFollowsTheLastClosingTag) {
  EXPECT_EQ(split("", "why</think>wait</think>what"), "why</think>wait|what");
}

TEST(SplitThinking, NeverLeavesATagOrSpaceAtAnEdge) {
  RandomText random(1);
  const auto any = [&] {
    return random.from({"<think>", "</think>", "\n", "字", "<", "think>"}, random.below(8));
  };
  for (int i = 0; i < 2000; ++i) {
    const std::string field = any();
    const std::string content = any();
    const auto [reasoning, answer] = split_thinking(field, content);
    for (const std::string_view part : {reasoning, answer}) {
      ASSERT_EQ(part, trim(part));
      for (const std::string_view tag : {"<think>", "</think>"}) {
        ASSERT_FALSE(part.starts_with(tag) || part.ends_with(tag)) << field << "|" << content;
      }
    }
  }
}

}  // namespace
}  // namespace tracemill
