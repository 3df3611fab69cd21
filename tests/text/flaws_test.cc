#include "tracemill/text/flaws.h"

#include <gtest/gtest.h>

namespace tracemill {
namespace {

using Texts = std::initializer_list<const char*>;

TEST(Flaws, Refusals) {
  for (const char* text :
       Texts{"I’m sorry, but that is not possible.", "As an AI, I do not diagnose.",
             "I cannot provide medical advice.", "抱歉，信息不足。", "作为一个人工智能，不宜诊断。",
             "根据现有信息，我无法回答。"}) {
    EXPECT_TRUE(is_refusal(text)) << text;
  }
}

TEST(Flaws, PointersToWhatIsNotThere) {
  for (const char* text : Texts{
           "What does the image above show?", "According to the passage, which drug is first?",
           "Name the rash shown in the\nphoto.", "Based on the given facts, what is it?",
           "如图所示，最可能的诊断是什么？", "根据上文，首选哪种药？", "结果见下表，如何解读？"}) {
    EXPECT_TRUE(leans_on_context(text)) << text;
  }
}

TEST(Flaws, Echoes) {
  const char* asked =
      "Add one circumstance that bears on the answer, such as age. "
      "增加一个会影响答案的条件，例如年龄、妊娠。";
  for (const char* text :
       Texts{"#Rewritten Prompt#: what is gout?", "New question: what is gout?",
             "What is gout? Add one circumstance that bears on the answer.",
             "在原问题的基础上，痛风怎么治？", "痛风怎么治？增加一个会影响答案的条件，例如年龄"}) {
    EXPECT_TRUE(echoes_prompt(text, asked)) << text;
  }
}

TEST(Flaws, OrdinaryQuestionsHaveNone) {
  for (const char* text :
       Texts{"I cannot sleep, and I can't help scratching. Why?", "Sorry to ask, but is it gout?",
             "As an aide in a care home, how do I stop scabies?", "Which is the one circumstance?",
             "His ferritin is above the reference range. Given the above symptoms, what next?",
             "Is a value below the given reference range a worry?",
             "Is the reference above 5 mmol/L in the elderly?", "心电图中ST段抬高说明什么？",
             "脑电图中见棘波，以上表现提示什么？", "网上文章说要查过敏原问题，对吗？",
             "血压高，加上图省事没吃药，会怎样？", "超声心动图中见反流，胸部CT片中有结节，怎么办？",
             "对不起，我无法入睡怎么办？", "出现上述症状应该挂什么科？"}) {
    EXPECT_FALSE(is_refusal(text) || leans_on_context(text) || echoes_prompt(text, "Add one."))
        << text;
  }
}

}  // namespace
}  // namespace tracemill
