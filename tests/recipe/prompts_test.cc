#include "tracemill/recipe/prompts.h"

#include <fmt/core.h>

#include "support/errors.h"
#include "support/recipes.h"
#include "support/scratch.h"

namespace tracemill {
namespace {

class PromptFiles : public testing::Test {
 protected:
  PromptTexts load(std::string_view key, std::string_view text) const {
    return load_prompts(
        recipe_with({fmt::format("prompts.{}={}", key, scratch.write("p.txt", text).string())}));
  }

  Scratch scratch;
  const PromptTexts built_in = load_prompts(recipe_with());
};

TEST_F(PromptFiles, TheBuiltInOnesMeetTheRulesForAUsersOwn) {
  ASSERT_EQ(built_in.size(), 2 * names_of<Prompt>.size());
  for (const auto& [key, text] : built_in) {
    EXPECT_EQ(load(key.substr(3) + '.' + key.substr(0, 2), text), built_in) << key;
  }
}

TEST_F(PromptFiles, ReplaceOneLanguageOrBoth) {
  const Prompts one(load("rate.zh", "评 {{answer}}"));
  EXPECT_EQ(one.get(Prompt::rate, Language::zh).text(), "评 {{answer}}");
  EXPECT_EQ(one.get(Prompt::rate, Language::en).text(), built_in.at("en/rate"));
  EXPECT_EQ(Prompts(load("rate", "{{answer}}")).for_expert(0, Language::en).text(), "{{answer}}");
}

TEST_F(PromptFiles, AnExpertMayHaveItsOwn) {
  const std::string path = scratch.write("own.txt", "Safe? {{ answer }}");
  const Prompts prompts(
      load_prompts(recipe_with({"quorum.experts=[a, {model: b, prompt: " + path + "}]"})));
  EXPECT_EQ(prompts.for_expert(0, Language::zh).text(), built_in.at("zh/rate"));
  EXPECT_EQ(prompts.for_expert(1, Language::zh).text(), "Safe? {{ answer }}");
}

TEST_F(PromptFiles, AnEditorsHabitsDoNotMakeARequestNew) {
  for (const char* text : {"\xef\xbb\xbfQ:\r\n{{ question }}\r\n", "Q:\r{{ question }}\r\r"}) {
    EXPECT_EQ(load("generate", text).at("en/generate"), "Q:\n{{ question }}");
  }
}

TEST_F(PromptFiles, CannotShowTheReferenceToThoseWhoMustNotSeeIt) {
  for (const char* name : {"generate", "reward", "rate", "partition", "steps", "key_steps"}) {
    EXPECT_THAT([&] { load(name, "{{ reference }}"); },
                fails_with(ExitStatus::bad_input, "p.txt", "has no {{ reference }}"));
  }
}

TEST_F(PromptFiles, AFaultyOneIsRefused) {
  EXPECT_THAT([&] { load("generate", "{question}"); },
              fails_with(ExitStatus::bad_input, "must hold {{ question }}"));
  EXPECT_THAT([&] { load("generate", "\xd6\xd0{{ question }}"); },
              fails_with(ExitStatus::bad_input, "not UTF-8"));
  EXPECT_THAT([] { load_prompts(recipe_with({"prompts.rate=/absent.txt"})); },
              fails_with(ExitStatus::bad_input, "cannot read the prompt /absent.txt"));
}

}  // namespace
}  // namespace tracemill
