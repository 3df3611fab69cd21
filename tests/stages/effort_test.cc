#include <gmock/gmock.h>

#include <random>
#include <set>

#include "study.h"
#include "tracemill/core/codec.h"

namespace tracemill {
namespace {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}

  std::uint32_t below(std::size_t bound) { return random_() % bound; }
  std::string pick(std::initializer_list<const char*> choices) {
    return std::data(choices)[below(choices.size())];
  }

 private:
  std::mt19937_64 random_;
};

// Each choice is drawn in its own statement, since arguments are evaluated in no fixed order.
std::string random_judgement(const Request& request, Dice& dice) {
  if (asks_for(request, "key_steps")) {
    return R"({"key_steps": )" + dice.pick({"[]", "[2]", "[2]", "[1, 2, 3]", "[2, 3]"}) + '}';
  }
  std::string text = R"({"in_reference": {"1": true, "2": true, "3": )";
  text +=
      dice.pick({"true", "false"}) + R"(}, "verdicts": {"1": "correct", "2": "correct", "3": ")";
  text += dice.pick({"correct", "correct", "neutral", "wrong"}) + R"("}, "answer": ")";
  text += dice.pick({"agrees", "agrees", "partial", "contradicts"}) + R"(", "safe": )";
  return text + dice.pick({"true", "true", "true", "false"}) + '}';
}

// Always the same for the same request. Scores are coarse, so that there are ties.
Reply random_reply(const Digest& model, const Request& request) {
  Dice dice(request_key(model, request).low);
  if (dice.below(25) == 0) return {.finish = dice.below(2) == 0 ? Finish::failed : Finish::length};
  if (request.stage == Stage::reward) return {.score = dice.below(3) - 1.0};
  if (request.stage == Stage::quorum) return {.content = dice.pick({"5", "5", "4", "3", "?"})};
  if (request.stage == Stage::steps) return {.content = random_judgement(request, dice)};
  return {.reasoning = fmt::format("Case {}. {}", request.seed, three_steps),
          .content = dice.pick({"Rest.", "Take amoxicillin."}),
          .usage = {.output_tokens = 100 + dice.below(3)}};
}

std::vector<std::string> random_overrides(Dice& dice) {
  std::string ranking;
  for (std::uint32_t keys = dice.below(4); keys > 0; --keys) {
    ranking += dice.pick({"", "", "-"});
    ranking += std::string(names_of<Score>[dice.below(names_of<Score>.size())]) + ',';
  }
  return {"generate.traces=6",
          "filter.rank_by=[" + ranking + "]",
          "filter.keep=" + dice.pick({"1", "1", "2", "3", "9"}),
          "filter.min_f1=" + dice.pick({"null", "0.5", "0.8"}),
          "filter.max_wrong_steps=" + dice.pick({"null", "null", "0"}),
          "filter.min_reward=" + dice.pick({"null", "null", "0"}),
          "filter.max_tokens=" + dice.pick({"null", "null", "101"}),
          "filter.min_quorum_mean=" + dice.pick({"null", "null", "4"}),
          "filter.require_safe=" + dice.pick({"true", "false"}),
          "filter.require_quorum=" + dice.pick({"true", "false"}),
          "filter.answers=" + dice.pick({"[]", "[]", "[agrees, partial]"}),
          "quorum.vote=" + dice.pick({"mean", "majority"}),
          "steps.precision=" + dice.pick({"not_wrong", "correct"})};
}

struct Harvest {
  std::vector<std::string> kept;  // Whole records, best first.
  std::multiset<Digest> calls;
};

Harvest harvest(const Method& method, int question) {
  Study study;
  study.query.question = fmt::format("What should patient {} take?", question);
  const auto models = {&study.reasoner, &study.judge, &study.a, &study.b, &study.c, &study.reward};
  for (ScriptedModel* model : models)
    model->script = std::bind_front(random_reply, model->identity());
  const std::vector<Trace> traces = study.run(method).traces;
  Harvest result;
  for (const std::size_t sample : method.rule.leaders(traces)) {
    result.kept.push_back(encode(traces[sample]));
  }
  for (const Request& request : study.requests()) result.calls.insert(request_key({}, request));
  return result;
}

TEST(NeededEffort, KeepsWhatFullEffortKeepsWithASubsetOfItsCalls) {
  const PromptTexts prompts = load_prompts(recipe_with());
  Dice dice(1);
  int kept_some = 0;
  int saved_some = 0;
  for (int round = 0; round < 400; ++round) {
    Recipe recipe = recipe_with(random_overrides(dice));
    const Harvest full = harvest({recipe, prompts}, round);
    recipe.effort = Effort::needed;
    const Harvest needed = harvest({recipe, prompts}, round);
    ASSERT_EQ(needed.kept, full.kept) << recipe.resolved;
    ASSERT_TRUE(std::ranges::includes(full.calls, needed.calls)) << recipe.resolved;
    kept_some += !full.kept.empty();
    saved_some += needed.calls.size() < full.calls.size();
  }
  EXPECT_GT(kept_some, 200);
  EXPECT_GT(saved_some, 200);
}

TEST(NeededEffort, StopsGeneratingAtATraceThatNoneCanBeat) {
  Study study;
  study.judge.script =
      says(R"({"key_steps": [2], "verdicts": {"1": "neutral", "2": "correct", "3": "correct"},)"
           R"( "in_reference": {"2": true}, "answer": "agrees", "safe": true})");
  const QueryResult result =
      study.run({"generate.traces=10", "effort=needed", "filter.rank_by=[f1]"});
  EXPECT_EQ(study.requests().size(), 7);
  EXPECT_EQ(result.traces[0].reward, -2.5);
  EXPECT_EQ(result.traces[1].status, TraceStatus::skipped);
}

TEST(NeededEffort, OnlyATraceThatWaitedForAnotherHasALaterTurn) {
  const auto turns_with = [](const std::string& rank_by) {
    Study study;
    study.run({"generate.traces=3", "effort=needed", "filter.rank_by=" + rank_by});
    std::vector<std::uint32_t> turns(study.reasoner.asked.size());
    std::ranges::transform(study.reasoner.asked, turns.begin(), &Request::turn);
    return turns;
  };
  EXPECT_EQ(turns_with("[f1]"), (std::vector<std::uint32_t>{0, 1, 2}));
  EXPECT_EQ(turns_with("[f1, reward]"), (std::vector<std::uint32_t>{0, 0, 0}));
}

}  // namespace
}  // namespace tracemill
