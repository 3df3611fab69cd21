#include "tracemill/text/partition.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "text/random_text.h"
#include "tracemill/text/unicode.h"

namespace tracemill {
namespace {

using Pieces = std::vector<std::string>;

Pieces cut(const std::string& text, const std::vector<std::uint32_t>& ends) {
  Pieces pieces;
  std::uint32_t begin = 0;
  for (const std::uint32_t end : ends) {
    pieces.push_back(text.substr(begin, end - begin));
    begin = end;
  }
  return pieces;
}

std::string join(const Pieces& pieces) {
  std::string text;
  for (const std::string& piece : pieces) text += piece;
  return text;
}

void expect_steps(const Pieces& steps, std::size_t max_steps = 32) {
  EXPECT_EQ(cut(join(steps), step_partition(join(steps), max_steps)), steps);
}

void expect_sentences(const Pieces& sentences) {
  EXPECT_EQ(cut(join(sentences), sentence_partition(join(sentences), 100)), sentences);
}

const std::string claim = "A fever that lasts for three weeks calls for a set of blood cultures.";
const std::string chinese_claim = "发热持续三周以上的患者应当先做血培养再用抗生素。";

TEST(StepPartition, EmptyTextHasNoStepAndBlankTextOne) {
  expect_steps({});
  expect_steps({" \n\n "});
  expect_steps({"Yes."}, 0);
}

TEST(StepPartition, CutsAtParagraphs) {
  expect_steps({"\n" + claim + " " + claim + "\r\n\r\n", claim + "\n \n\n", claim + "\n\n"});
  expect_steps({chinese_claim + "\n", "\u3000\u3000" + chinese_claim + "\n", chinese_claim});
}

TEST(StepPartition, CutsAtListItemsButNotNestedOnes) {
  expect_steps({"1. " + claim + "\n   - " + claim + "\n", "2) " + claim + "\n", "- " + claim});
  const std::string item = "发热持续三周以上的患者应当先做血培养再用药\n";
  expect_steps({"一、" + item, "（2）" + item, "③" + item, "4." + item});
}

TEST(StepPartition, HeadingsAndLeadInsGoWithWhatFollows) {
  const std::string lead_in = "There are several things to do before any treatment is started:";
  expect_steps({claim + "\n\n", "## Tests\n\n" + lead_in + "\n\n- " + claim + "\n\n",
                "---\n\n**Treatment**\n\n" + claim});
}

TEST(StepPartition, ShortPiecesJoinTheNeighbourTheyBelongTo) {
  expect_steps({claim + "\n\n", "Wait.\n\n" + claim + "\n\nSo x = 2.\n\n", claim + "\n\nDone."});
  expect_steps({"- " + claim + "\n- Rest.\n\n", claim});
}

TEST(StepPartition, SplitsLongParagraphsEvenlyAtSentenceEnds) {
  expect_steps(Pieces(3, repeat(claim + " ", 6)));
  expect_steps(Pieces(2, repeat(chinese_claim, 6)));
  expect_steps({repeat("no end in sight ", 200)});
}

TEST(StepPartition, KeepsCodeMathsAndTablesWhole) {
  const std::string body = repeat(claim + "\n\n", 20);
  expect_steps({claim + "\n\n```\n" + body + "```\n\n", claim + "\n$$\n" + body + "$$\n\n",
                claim + "\n\\[" + body + "\\]\n\n", repeat("| " + claim + " | B. C |\n", 20)});
}

TEST(StepPartition, AnUnclosedFenceHidesNothing) {
  expect_steps({"``` " + claim + "\n\n", claim + " $$\n\n", claim});
}

TEST(StepPartition, MergesEvenlyDownToTheLimit) {
  expect_steps(Pieces(4, repeat(claim + "\n\n", 25)), 4);
  EXPECT_EQ(step_partition(repeat(claim + "\n\n", 33), 32).size(), 32);
}

TEST(SentencePartition, EndsSentencesInAnyScript) {
  expect_sentences({"Hmm. Is the dose too high? ", "He said \"it is not.\" ",
                    "The sum is then 12. ", "这个剂量太大了吗？",
                    "医生说：“不大。”他又问“真的吗？”就走了。", "यह खुराक ठीक है। ",
                    "هل الجرعة كبيرة؟ ", "That settles the matter."});
}

TEST(SentencePartition, AFullStopIsNotAlwaysAnEnd) {
  expect_sentences({"The usual dose here is 2.5 mg, e.g. Coumadin, as Dr. Li et al. (2020) say. ",
                    "It is active against E. Coli in the U.S. Army's tests, see Fig. 2 there. ",
                    "There are in all \\(5! \\cdot 2\\) ways, and 5! = 120.\n",
                    "A line that is wrapped in the\nmiddle stays whole.\n",
                    "处理的办法有两种：1. 多休息；2. 多喝水（要温水吗？不必）。"});
}

TEST(Partition, KeepsItsContractOnAnyText) {
  RandomText random(2);
  for (int i = 0; i < 1500; ++i) {
    std::string text = random.from({claim,
                                    chinese_claim,
                                    "\n",
                                    "\n\n",
                                    " ",
                                    "\u3000",
                                    ". ",
                                    "。",
                                    "？”",
                                    "```",
                                    "$$",
                                    "- ",
                                    "1. ",
                                    "# ",
                                    ":",
                                    "**",
                                    "(",
                                    ")",
                                    "|",
                                    "😀",
                                    "So",
                                    repeat(" ", 70),
                                    repeat(claim, 6)},
                                   random.below(60));
    if (i % 4 == 0 && !text.empty()) text[random.below(text.size())] = '\xE3';
    const std::size_t limit = 1 + random.below(12);
    for (const auto& ends : {step_partition(text, limit), sentence_partition(text, limit)}) {
      ASSERT_LE(ends.size(), limit);
      ASSERT_TRUE(std::ranges::is_sorted(ends));
      const Pieces pieces = cut(text, ends);
      ASSERT_EQ(join(pieces), text);
      for (const std::string& piece : pieces) {
        ASSERT_EQ(trim(piece).empty(), trim(text).empty()) << text;
        ASSERT_TRUE(is_utf8(piece) || !is_utf8(text)) << text;
      }
    }
  }
}

}  // namespace
}  // namespace tracemill
