#include <boost/algorithm/string/replace.hpp>

#include "support/errors.h"
#include "support/recipes.h"
#include "support/scratch.h"

namespace tracemill {
namespace {

const std::string small_team = R"(operators: {harder: Make it harder.}
roles:
  - name: writer
    model: a
    reads: [parent, operator]
    writes: draft
    schema: {type: object, properties: {q: {type: string}, a: {type: string, maxLength: 9}}}
    prompt: "{{ operator }} {{ parent.question }}"
  - name: critic
    reads: [draft]
    writes: notes
    schema: {type: object, properties: {verdict: {type: string, enum: [good, again, bad]}}}
    prompt: {en: "Judge {{ draft }}", zh: "评判{{ draft }}"}
    review:
      accept: {verdict: good}
      revise: {verdict: again}
      back_to: writer
      max_revisions: 1
      feedback: "{{ notes.verdict }}"
result: {question: draft.q, reference: draft.a}
)";

Recipe recipe_with_team(const std::string& team) {
  const Scratch scratch;
  return recipe_with(
      {"evolve.model=judge", "evolve.team=" + scratch.write("mine.yml", team).string()});
}

TEST(Team, TheBuiltInOneIsValidAndStaysOutOfTheResolvedRecipe) {
  const Recipe recipe = recipe_with({"evolve={model: judge, max_tokens: 99, extra_body: {k: 1}}"});
  const Team& team = recipe.evolve->team;
  ASSERT_EQ(team.roles.size(), 5);
  EXPECT_EQ(team.shared_roles(), 1);
  EXPECT_EQ(team.roles[1].call.sampling.temperature, 0.8);
  EXPECT_EQ(team.roles[1].call.sampling.max_tokens, 99);
  EXPECT_EQ(team.roles[1].call.sampling.extra_body, R"({"k":1})");
  EXPECT_EQ(recipe.resolved.find("analyst"), std::string::npos);
  EXPECT_NO_THROW(
      recipe_with({"evolve.model=judge", "evolve.team=" TRACEMILL_SOURCE_DIR "/configs/team.yml"}));
}

TEST(Team, AFileTravelsInTheResolvedRecipe) {
  const Recipe first = recipe_with_team(small_team);
  const Recipe again = parse_recipe(first.resolved, "elsewhere.yml");
  EXPECT_EQ(again.resolved, first.resolved);
  const Role& writer = again.evolve->team.roles[0];
  EXPECT_EQ(writer.call.model, "a");
  EXPECT_EQ(again.evolve->team.roles[1].call.model, "judge");
  EXPECT_EQ(to_json(writer.schema),
            R"({"type":"object","properties":{"q":{"type":"string"},"a":{"type":"string",)"
            R"("maxLength":9}},"required":["q","a"],"additionalProperties":false})");
}

TEST(Team, EachFaultIsRefusedWithItsLine) {
  const std::vector<std::array<const char*, 4>> faults{
      {"reads: [draft]", "reads: [draft, plan]", ":10:", "`plan`, which no role before `critic`"},
      {"[parent, operator]", "[parent, notes]", ":5:", "`notes`, which no role before `writer`"},
      {"      max_revisions: 1\n", "", ":17:", "a loop with no bound"},
      {"max_revisions: 1", "max_revisions: .inf", ":18:", "from 0 to 10"},
      {"back_to: writer", "back_to: critic", ":17:", "a role before `critic`"},
      {"model: a", "model: z", ":4:", "unknown model `z`"},
      {"writes: notes", "writes: draft", ":11:", "exists already"},
      {"name: critic", "name: writer", ":9:", "an earlier role's"},
      {"name: critic", "name: a.b", ":9:", "letters, digits"},
      {"parent.question", "source.question", ":8:", "reads only [parent, operator]"},
      {"parent.question", "parent.text", ":8:", "no such field"},
      {"评判{{ draft }}", "评判", ":13:", "never shows `draft`"},
      {"{verdict: good}", "{verdict: fine}", ":15:", "the choices are good, again, bad"},
      {"{verdict: again}", "{verdict: good}", ":16:", "never applies"},
      {"maxLength: 9", "pattern: x", ":7:", "unknown key"},
      {"question: draft.q", "question: source.question", ":20:", "no role writes"},
      {"reference: draft.a", "reference: notes.verdict", ":20:", "never verified"}};
  for (const auto& fault : faults) {
    EXPECT_THAT(
        [&] { recipe_with_team(boost::replace_first_copy(small_team, fault[0], fault[1])); },
        fails_with(ExitStatus::bad_input, std::string("mine.yml") + fault[2], fault[3]));
  }
}

TEST(Evolve, RefusesSettingsThatMakeNoSense) {
  const auto with = [](const std::string& keys) {
    return [=] { recipe_with({"evolve={model: judge, " + keys + "}"}); };
  };
  EXPECT_THAT(with("rounds: 4, children: 4"), fails_with(ExitStatus::bad_input, "340 descendants"));
  EXPECT_THAT(with("operators: {deepn: 2}"), fails_with(ExitStatus::bad_input, "`deepen`"));
  EXPECT_THAT(with("operators: {deepen: 0, broaden: 0, constrain: 0, concretize: 0, multistep: 0}"),
              fails_with(ExitStatus::bad_input, "above 0"));
  EXPECT_THAT([] { recipe_with({"evolve.model=judge", "generate=null"}); },
              fails_with(ExitStatus::bad_input, "`generate.model` is missing"));
}

}  // namespace
}  // namespace tracemill
