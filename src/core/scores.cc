#include "tracemill/core/scores.h"

#include <algorithm>
#include <numeric>

namespace tracemill {
namespace {

struct StepCounts {
  double all = 0;
  double sound = 0;
  double wrong = 0;
  double key = 0;
  double found = 0;
};

StepCounts count_steps(const Judgement& judgement, PrecisionReading reading) {
  StepCounts counts;
  for (const Step& step : judgement.steps) {
    ++counts.all;
    counts.sound += reading == PrecisionReading::correct ? step.verdict == Verdict::correct
                                                         : step.verdict != Verdict::wrong;
    counts.wrong += step.verdict == Verdict::wrong;
    counts.key += step.key;
    counts.found += step.key && step.in_reference;
  }
  return counts;
}

// 2PR / (P + R) as a single division of whole numbers, so that a trace whose F1 is exactly a
// threshold such as 0.8 is not rounded to just below it.
double f1_of(const StepCounts& steps) {
  if (steps.key == 0) return not_scored;
  const double divisor = steps.sound * steps.key + steps.found * steps.all;
  return divisor == 0 ? 0 : 2 * steps.sound * steps.found / divisor;
}

double step_score(Score score, const StepCounts& steps) {
  if (score == Score::f1) return f1_of(steps);
  if (score == Score::precision) return steps.sound / steps.all;
  if (score == Score::recall) return steps.key == 0 ? not_scored : steps.found / steps.key;
  return score == Score::wrong_steps ? steps.wrong : steps.all;
}

int majority_of(const Trace& trace) { return static_cast<int>(trace.ratings.size() / 2 + 1); }

double mean_rating(const Trace& trace) {
  const int votes = votes_of(trace);
  if (votes < majority_of(trace)) return not_scored;
  return std::accumulate(trace.ratings.begin(), trace.ratings.end(), 0.0) / votes;
}

}  // namespace

Stage stage_of(Score score) {
  if (score == Score::tokens || score == Score::characters) return Stage::generate;
  if (score == Score::reward) return Stage::reward;
  return score == Score::quorum_mean ? Stage::quorum : Stage::steps;
}

int votes_of(const Trace& trace) {
  return static_cast<int>(std::ranges::count_if(trace.ratings, [](int r) { return r > 0; }));
}

double Scoring::value(Score score, const Trace& trace) const {
  const Stage stage = stage_of(score);
  if (stage == Stage::generate) return score == Score::tokens ? trace.tokens : trace.characters;
  if (trace.scored[stage] != ScoreStatus::ok) return not_scored;
  if (stage == Stage::reward) return trace.reward;
  if (stage == Stage::quorum) return mean_rating(trace);
  return step_score(score, count_steps(trace.judgement, precision));
}

QuorumClass Scoring::quorum(const Trace& trace) const {
  if (trace.scored[Stage::quorum] != ScoreStatus::ok) return QuorumClass::none;
  if (votes_of(trace) < majority_of(trace)) return QuorumClass::no_quorum;
  const auto approves = [this](int rating) { return rating > 0 && rating > threshold; };
  const bool good = vote == Vote::mean
                        ? mean_rating(trace) > threshold
                        : std::ranges::count_if(trace.ratings, approves) >= majority_of(trace);
  return good ? QuorumClass::good : QuorumClass::bad;
}

}  // namespace tracemill
