#include "tracemill/text/template.h"

#include <gmock/gmock.h>

#include <stdexcept>

namespace tracemill {
namespace {

using testing::ElementsAre;

TEST(Template, FillsPlaceholdersWithOrWithoutSpaces) {
  const Template prompt("{{question}}：{{  step_2 }}{{ question }}");
  EXPECT_THAT(prompt.placeholders(), ElementsAre("question", "step_2"));
  EXPECT_EQ(prompt.render({{"step_2", "b"}, {"question", "a"}, {"unused", "c"}}), "a：ba");
}

TEST(Template, LeavesOtherBracesAlone) {
  const std::string text = R"({"a": {"b": 1}} {{}} {{ 1 }} {{ a b }} {{"c"}} { d } {{ e)";
  EXPECT_THAT(Template(text).placeholders(), ElementsAre());
  EXPECT_EQ(Template(text).render({}), text);
  EXPECT_EQ(Template("\\boxed{{{x}}}").render({{"x", "4"}}), "\\boxed{4}");
}

TEST(Template, KeepsValuesAsText) {
  EXPECT_EQ(Template("{{ a }} {{ b }}").render({{"a", "{{ b }}"}, {"b", "x"}}), "{{ b }} x");
}

TEST(Template, NamesAPlaceholderWithNoValue) {
  EXPECT_THAT([] { Template("{{steps}}").render({{"step", ""}}); },
              testing::ThrowsMessage<std::invalid_argument>("no value for {{ steps }}"));
}

TEST(Template, CopiesOutliveTheOriginal) {
  Template original("<{{ a }}>");
  const Template copy = original;
  original = Template();
  EXPECT_EQ(copy.render({{"a", "x"}}), "<x>");
  EXPECT_EQ(original.render({}), "");
}

}  // namespace
}  // namespace tracemill
