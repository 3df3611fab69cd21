#include <gmock/gmock.h>

#include <cctype>
#include <cmath>

#include "tracemill/core/rule.h"

namespace tracemill {
namespace {

using testing::ElementsAre;
using testing::IsNan;

// A letter a step: its verdict's initial, in capitals for a key step. A '+' puts the step before
// it in the reference.
Trace judged(std::string_view steps, double reward = 0) {
  Trace trace{.status = TraceStatus::ok, .reward = reward, .judgement = {.safe = true}};
  trace.scored[Stage::steps] = trace.scored[Stage::reward] = ScoreStatus::ok;
  for (const char letter : steps) {
    if (letter == '+') {
      trace.judgement.steps.back().in_reference = true;
      continue;
    }
    const auto verdict = std::string_view("cnrw").find(static_cast<char>(std::tolower(letter)));
    trace.judgement.steps.push_back(
        {.verdict = static_cast<Verdict>(verdict), .key = std::isupper(letter) != 0});
  }
  return trace;
}

Trace rated(std::vector<std::uint8_t> ratings) {
  Trace trace{.status = TraceStatus::ok, .ratings = std::move(ratings)};
  trace.scored[Stage::quorum] = ScoreStatus::ok;
  return trace;
}

std::vector<std::string> fates(const Filter& filter, const std::vector<Trace>& traces) {
  const Rule rule(filter, {});
  std::vector<std::string> names;
  for (const Rule::Reason reason : rule.decide(traces)) names.push_back(rule.reasons()[reason]);
  return names;
}

const Scoring usual;
const Scoring strict{.precision = PrecisionReading::correct};
const Scoring by_majority{.vote = Vote::majority};

TEST(Scores, FollowFromTheVerdicts) {
  const Trace trace = judged("nC+rWC+");
  EXPECT_DOUBLE_EQ(usual.value(Score::precision, trace), 4.0 / 5);
  EXPECT_DOUBLE_EQ(usual.value(Score::recall, trace), 2.0 / 3);
  EXPECT_DOUBLE_EQ(usual.value(Score::f1, trace), 8.0 / 11);
  EXPECT_EQ(usual.value(Score::wrong_steps, trace), 1);
  EXPECT_EQ(usual.value(Score::steps, trace), 5);
}

TEST(Scores, TheStrictReadingCountsOnlyCorrectSteps) {
  EXPECT_DOUBLE_EQ(strict.value(Score::precision, judged("nC+rWC+")), 2.0 / 5);
  EXPECT_DOUBLE_EQ(strict.value(Score::f1, judged("nC+rWC+")), 0.5);
}

TEST(Scores, AnF1AtTheThresholdIsNotRoundedBelowIt) {
  EXPECT_EQ(usual.value(Score::f1, judged("C+C+C")), 0.8);
  EXPECT_EQ(usual.value(Score::f1, judged("C+C+C+C+W")), 0.8);
}

TEST(Scores, F1IsZeroWhenBothPartsAreAndUndefinedWithoutKeySteps) {
  EXPECT_EQ(usual.value(Score::f1, judged("Ww")), 0);
  EXPECT_THAT(usual.value(Score::f1, judged("cc+")), IsNan());
  EXPECT_THAT(usual.value(Score::recall, judged("cc+")), IsNan());
  EXPECT_EQ(usual.value(Score::precision, judged("cc+")), 1);
}

TEST(Scores, AFaultLeavesNoScore) {
  Trace trace = judged("C+", 3);
  trace.scored[Stage::steps] = ScoreStatus::failed;
  trace.scored[Stage::reward] = ScoreStatus::too_long;
  for (const Score score : {Score::f1, Score::precision, Score::wrong_steps, Score::reward}) {
    EXPECT_THAT(usual.value(score, trace), IsNan());
  }
  EXPECT_EQ(usual.quorum(trace), QuorumClass::none);
  const CallErrors errors = errors_in({.traces = {trace, {.status = TraceStatus::failed}}});
  EXPECT_EQ(errors.transient, 2);
  EXPECT_EQ(errors.lasting, 1);
}

TEST(Quorum, TheMeanOfThoseWhoVoteMustBeAboveTheThreshold) {
  EXPECT_EQ(usual.value(Score::quorum_mean, rated({4, 0, 5})), 4.5);
  EXPECT_EQ(usual.quorum(rated({4, 4, 3})), QuorumClass::good);
  EXPECT_EQ(usual.quorum(rated({4, 0, 3})), QuorumClass::bad);
}

TEST(Quorum, NeedsMoreThanHalfOfThePanel) {
  EXPECT_EQ(usual.quorum(rated({5, 0, 0})), QuorumClass::no_quorum);
  EXPECT_EQ(usual.quorum(rated({5, 5, 0, 0})), QuorumClass::no_quorum);
  EXPECT_THAT(usual.value(Score::quorum_mean, rated({5, 5, 0, 0})), IsNan());
  EXPECT_EQ(usual.quorum(rated({5})), QuorumClass::good);
}

TEST(Quorum, TheTwoRulesDiffer) {
  EXPECT_EQ(usual.quorum(rated({5, 3, 3})), QuorumClass::good);
  EXPECT_EQ(by_majority.quorum(rated({5, 3, 3})), QuorumClass::bad);
  EXPECT_EQ(usual.quorum(rated({4, 4, 1})), QuorumClass::bad);
  EXPECT_EQ(by_majority.quorum(rated({4, 4, 1})), QuorumClass::good);
  EXPECT_EQ(by_majority.quorum(rated({5, 0, 3})), QuorumClass::bad);
}

TEST(PassAndRank, RanksByEachKeyInTurnAndThenBySample) {
  const std::vector traces{judged("C+C", 9), judged("C+", 1), judged("C+", 2), judged("C+", 2)};
  const Rule best({.keep = 9, .rank_by = {{Score::f1}, {Score::reward}}}, {});
  EXPECT_THAT(best.leaders(traces), ElementsAre(2, 3, 1, 0));
  const Rule lowest({.keep = 2, .rank_by = {{Score::reward, false}}}, {});
  EXPECT_THAT(lowest.leaders(traces), ElementsAre(1, 2));
}

TEST(PassAndRank, NamesTheFirstTestThatATraceFails) {
  std::vector traces(8, judged("C+"));
  traces[0].status = TraceStatus::looped;
  traces[1] = judged("C+C");
  traces[2] = judged("cc");
  traces[3].judgement.safe = false;
  traces[4].judgement.answer = Agreement::contradicts;
  traces[5].scored[Stage::steps] = ScoreStatus::failed;
  const Filter filter{
      .bounds = {{Score::f1, true, 0.8}}, .require_safe = true, .answers = {Agreement::agrees}};
  EXPECT_THAT(fates(filter, traces), ElementsAre("status", "min_f1", "min_f1", "unsafe", "answer",
                                                 "unscored", "none", "keep"));
}

TEST(PassAndRank, TellsABadQuorumFromNone) {
  EXPECT_THAT(fates({.require_quorum = true}, {rated({5, 0, 0}), rated({3, 3, 3}), rated({4})}),
              ElementsAre("no_quorum", "quorum", "none"));
}

}  // namespace
}  // namespace tracemill
