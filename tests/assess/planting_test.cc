#include "tracemill/assess/planting.h"

#include <gmock/gmock.h>

namespace tracemill {
namespace {

TEST(Planting, ChangesOneQuantity) {
  EXPECT_EQ(with_changed_number("1. Take 2.5 mg of B12 for 14 days.", 0),
            "1. Take 7.5 mg of B12 for 14 days.");
  EXPECT_EQ(with_changed_number("1. Take 2.5 mg of B12 for 14 days.", 1),
            "1. Take 2.5 mg of B12 for 64 days.");
  EXPECT_EQ(with_changed_number("每天3次", 7), "每天8次");
  EXPECT_EQ(with_changed_number("so 9", 0), "so 5");
}

TEST(Planting, LeavesLabelsAndQuestionsAlone) {
  for (const char* text :
       {"", "Step 3: COVID-19 and HbA1c", "a\n  2) b", "第2点：1、休息；2、喝水", "Is it 5 mg?"}) {
    EXPECT_EQ(with_changed_number(text, 0), std::nullopt) << text;
  }
}

TEST(Planting, NegatesOneStatement) {
  EXPECT_EQ(with_negation("It is not new. This is viral.", 0), "It is not new. This is not viral.");
  EXPECT_EQ(with_negation("Rest can help.", 0), "Rest cannot help.");
  EXPECT_EQ(with_negation("但是这是感冒。", 0), "但是这不是感冒。");
  for (const char* text : {"What is it?", "是否不可以？", "是不是感冒。"}) {
    EXPECT_EQ(with_negation(text, 0), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace tracemill
