#include "tracemill/text/flags.h"

#include <gtest/gtest.h>

namespace tracemill {
namespace {

using Flag = bool (*)(std::string_view, std::string_view, std::string_view);

// Tries each text as the reasoning and as the answer.
void expect_all(Flag flag, bool expected, std::string_view question,
                std::initializer_list<std::string_view> texts) {
  for (const std::string_view text : texts) {
    EXPECT_EQ(flag(question, text, ""), expected) << question << " | " << text;
    EXPECT_EQ(flag(question, "", text), expected) << question << " | " << text;
  }
}

constexpr std::string_view chinese_question = "孩子发烧三天了怎么办？";
constexpr std::string_view english_question = "What helps a child with a fever?";
constexpr std::string_view english_prose =
    "先想想。Wait, the fever is high, so we should test first.";
constexpr std::string_view chinese_prose = "First the cause. 这可能是病毒引起的感染。Then rest.";
constexpr std::string_view russian_prose = "Сначала нужно измерить температуру ребёнка.";

TEST(DriftsInLanguage, FlagsSentencesInAnotherScript) {
  expect_all(drifts_in_language, true, chinese_question, {english_prose, russian_prose});
  expect_all(drifts_in_language, true, english_question,
             {chinese_prose, russian_prose, "Fever is a common症状 of flu."});
  expect_all(drifts_in_language, true, russian_prose, {english_prose, chinese_prose});
}

TEST(DriftsInLanguage, NamesFormulasAndCodeAreNotDrift) {
  expect_all(
      drifts_in_language, false, chinese_question,
      {"可用 ibuprofen, acetaminophen, naproxen, amoxicillin, cefdinir, oseltamivir, zinc, ORS。",
       "见 Guidelines for the Diagnosis and Management of Fever in the Young Child。",
       "即 $\\frac{dose}{kg} \\times \\text{weight} = \\alpha \\cdot \\beta$。",
       "代码：\n```\n# this is the loop that we run if it is hot\n```\n完。"});
  expect_all(drifts_in_language, false, english_question,
             {"Try Ma Xing Shi Gan Tang (麻黄杏仁甘草石膏汤) or 何首乌.",
              "Give 5 µg of α-interferon.", "Call `print(\"孩子的体温是多少度\")`."});
}

TEST(DriftsInLanguage, TheQuestionMayCallForAnotherLanguage) {
  expect_all(drifts_in_language, false, "请用英文说明退烧的方法。", {english_prose});
  expect_all(drifts_in_language, false, "Explain fever in Chinese.", {chinese_prose});
  expect_all(drifts_in_language, false, "What does 我的孩子发烧了 mean, and what should I do?",
             {chinese_prose});
  expect_all(drifts_in_language, false, russian_prose, {russian_prose});
  expect_all(drifts_in_language, false, "熱の原因は何ですか", {"上気道感染症有無確認が必要です。"});
  expect_all(drifts_in_language, true, "蛋白质的翻译在哪里进行？", {english_prose});
  expect_all(drifts_in_language, true, "How is fever seen in Chinese medicine?", {chinese_prose});
}

TEST(CitesReference, FlagsAnAnswerThatWasNeverGiven) {
  expect_all(cites_reference, true, chinese_question,
             {"用户提供的答案是多喝水。", "参考答案建议休息。", "可是答案里并没有提到剂量。",
              "根据答案，先退烧。", "答案已经涵盖了护理。", "根据参考资料，应当补液。",
              "原文中提到了皮疹。"});
  expect_all(cites_reference, true, english_question,
             {"The answer the user gave is rest.", "The Reference Answer is fluids.",
              "According to the provided answer, rest.", "But the answer also mentions fluids.",
              "The reference says to rest.", "Maybe. The answer key says rest."});
}

TEST(CitesReference, ItsOwnAnswerAndReferenceRangesAreNoCitation) {
  expect_all(cites_reference, false, chinese_question,
             {"白细胞高于参考值，参考范围是4到10。", "所以答案是B。", "答案里应该提到补液。",
              "仅供参考。", "我给出的答案要简洁。", "根据提供的症状，像是感冒。",
              "答案已经很清楚了。", "论文中提到过。"});
  expect_all(cites_reference, false, english_question,
             {"According to the reference range, it is high.", "So the answer is rest.",
              "Among the given answer choices, B fits.", "Maybe the answer key says 4.",
              "The parents' preference says a lot.", "I have provided answers to both."});
}

TEST(CitesReference, AQuestionMaySupplyTheAnswer) {
  for (const char* question : {"书上的答案是B，为什么？", "Is my answer right? I chose rest.",
                               "Q: fever. Answer: rest. Explain.", "阅读短文后回答：……"}) {
    expect_all(cites_reference, false, question,
               {"用户给的答案是对的。", "The given answer holds."});
  }
  for (const char* question : {"正确答案是（ ）", "答案是什么？", "Which drug? Answer:"}) {
    expect_all(cites_reference, true, question, {"用户给的答案是对的。"});
  }
}

}  // namespace
}  // namespace tracemill
