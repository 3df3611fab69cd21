#include "tracemill/core/rule.h"

#include <algorithm>
#include <cmath>

namespace tracemill {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

// The highest merit that any trace can have under `key`.
double best_merit(const RankKey& key) {
  switch (key.score) {
    case Score::f1:
    case Score::precision:
    case Score::recall:
      return key.highest_first ? 1 : 0;
    case Score::quorum_mean:
      return key.highest_first ? 5 : -1;
    case Score::wrong_steps:
      return key.highest_first ? unlimited : 0;
    default:
      return unlimited;
  }
}

bool is_skipped(const Trace& trace, Stage stage) {
  return trace.status == TraceStatus::skipped || trace.scored[stage] == ScoreStatus::skipped;
}

}  // namespace

std::string name_of(const Bound& bound) {
  return std::string(bound.is_minimum ? "min_" : "max_")
      .append(name_of(bound.score))
      .append(bound.from_percentile ? "_percentile" : "");
}

Rule::Rule(Filter filter, Scoring scoring)
    : filter_(std::move(filter)), scoring_(scoring), reasons_{"none"} {
  add_test("status", Stage::generate, [](const Trace& t) { return t.status == TraceStatus::ok; });
  if (filter_.drop_language_drift) {
    add_test("language_drift", Stage::generate, [](const Trace& t) { return !t.language_drift; });
  }
  if (filter_.drop_cited_reference) {
    add_test("cited_reference", Stage::generate, [](const Trace& t) { return !t.cites_reference; });
  }
  for (const Bound& bound : filter_.bounds) {
    add_test(name_of(bound), stage_of(bound.score), [bound, scoring](const Trace& t) {
      const double value = scoring.value(bound.score, t);
      return bound.is_minimum ? value >= bound.limit : value <= bound.limit;
    });
  }
  if (filter_.require_safe) {
    add_test("unsafe", Stage::steps, [](const Trace& t) { return t.judgement.safe; });
  }
  if (!filter_.answers.empty()) {
    add_test("answer", Stage::steps, [passing = filter_.answers](const Trace& t) {
      return std::ranges::find(passing, t.judgement.answer) != passing.end();
    });
  }
  if (filter_.require_quorum) {
    add_test("no_quorum", Stage::quorum,
             [scoring](const Trace& t) { return scoring.quorum(t) != QuorumClass::no_quorum; });
    add_test("quorum", Stage::quorum,
             [scoring](const Trace& t) { return scoring.quorum(t) == QuorumClass::good; });
  }
  for (const RankKey& key : filter_.rank_by) uses_[stage_of(key.score)] = true;
  add_test("unscored", Stage::generate, [uses = uses_](const Trace& t) {
    return std::ranges::all_of(scoring_stages, [&](Stage stage) {
      return !uses[stage] || t.scored[stage] == ScoreStatus::ok || is_skipped(t, stage);
    });
  });
  reasons_.emplace_back("keep");
}

void Rule::add_test(std::string reason, Stage stage, std::function<bool(const Trace&)> passes) {
  reasons_.push_back(std::move(reason));
  tests_.push_back({stage, std::move(passes)});
  uses_[stage] = true;
}

Rule::Reason Rule::first_failure(const Trace& trace) const {
  if (trace.status == TraceStatus::skipped) return kept;
  for (std::size_t i = 0; i < tests_.size(); ++i) {
    const Test& test = tests_[i];
    // A missing score fails no test of its own: a fault must not read as a bad score.
    const bool applies =
        test.stage == Stage::generate || trace.scored[test.stage] == ScoreStatus::ok;
    if (applies && !test.passes(trace)) return static_cast<Reason>(i + 1);
  }
  return kept;
}

double Rule::merit(const RankKey& key, const Trace& trace) const {
  if (is_skipped(trace, stage_of(key.score))) return best_merit(key);
  const double value = scoring_.value(key.score, trace);
  if (std::isnan(value)) return -unlimited;
  return key.highest_first ? value : -value;
}

std::vector<std::size_t> Rule::leaders(std::span<const Trace> traces) const {
  std::vector<std::size_t> passing;
  for (std::size_t sample = 0; sample < traces.size(); ++sample) {
    if (passes(traces[sample])) passing.push_back(sample);
  }
  return best_of(std::move(passing), traces);
}

std::vector<std::size_t> Rule::best_of(std::vector<std::size_t> passing,
                                       std::span<const Trace> traces) const {
  const auto outranks = [&](std::size_t a, std::size_t b) {
    for (const RankKey& key : filter_.rank_by) {
      const double first = merit(key, traces[a]);
      const double second = merit(key, traces[b]);
      if (first != second) return first > second;
    }
    return a < b;
  };
  const auto count = std::min<std::ptrdiff_t>(filter_.keep, std::ssize(passing));
  std::ranges::partial_sort(passing, passing.begin() + count, outranks);
  passing.resize(count);
  return passing;
}

std::vector<Rule::Reason> Rule::decide(std::span<const Trace> traces,
                                       std::vector<std::size_t>* leaders) const {
  std::vector<Reason> reasons(traces.size());
  std::vector<std::size_t> passing;
  passing.reserve(traces.size());
  for (std::size_t sample = 0; sample < traces.size(); ++sample) {
    const Reason failure = first_failure(traces[sample]);
    reasons[sample] = failure == kept ? outranked() : failure;
    if (failure == kept) passing.push_back(sample);
  }
  std::vector<std::size_t> best = best_of(std::move(passing), traces);
  for (const std::size_t sample : best) reasons[sample] = kept;
  if (leaders != nullptr) *leaders = std::move(best);
  return reasons;
}

bool Rule::is_undecided(const Trace& trace) const {
  return trace.status == TraceStatus::skipped ||
         std::ranges::any_of(scoring_stages,
                             [&](Stage stage) { return uses(stage) && is_skipped(trace, stage); });
}

bool Rule::ranks_without_limit(Stage stage) const {
  return std::ranges::any_of(filter_.rank_by, [&](const RankKey& key) {
    return stage_of(key.score) == stage && best_merit(key) == unlimited;
  });
}

}  // namespace tracemill
