#include <algorithm>

#include "tracemill/stages/stages.h"

namespace tracemill {
namespace {

class QueryRun {
 public:
  QueryRun(const Method& method, Inquiry& inquiry)
      : rule_(method.rule),
        inquiry_(inquiry),
        is_supplied_(!inquiry.query().responses.empty()),
        drafts_(is_supplied_ ? inquiry.query().responses.size() : method.recipe.generate.traces) {}

  // Every trace gets every score, each as soon as it is written.
  Task<> with_full_effort() {
    return for_every_sample([](const Trace&, Stage) { return true; });
  }

  // Takes the traces that could still be kept one call further, until they are kept for sure.
  Task<> with_needed_effort() {
    const auto every_trace_needs = [this](Stage stage) { return rule_.ranks_without_limit(stage); };
    if (is_supplied_ || every_trace_needs(Stage::generate) ||
        std::ranges::any_of(scoring_stages, every_trace_needs)) {
      co_await for_every_sample([&](const Trace& trace, Stage stage) {
        return every_trace_needs(stage) && rule_.passes(trace);
      });
    }
    for (auto calls = next_deciding_calls(); !calls.empty(); calls = next_deciding_calls()) {
      co_await all_of(std::move(calls));
    }
    // The dataset shows all scores of a kept trace, also those that the rule ignores.
    TaskGroup rest;
    for (const std::size_t sample : rule_.leaders(traces())) {
      co_await rest.start(score_where(drafts_[sample], [](const Trace&, Stage) { return true; }));
    }
    co_await rest.join();
  }

  std::vector<Trace> traces() const {
    std::vector<Trace> traces(drafts_.size());
    std::ranges::transform(drafts_, traces.begin(), &Draft::trace);
    return traces;
  }

 private:
  using Wanted = std::function<bool(const Trace&, Stage)>;

  Task<> for_every_sample(Wanted wanted) {
    TaskGroup samples;
    for (std::uint32_t sample = 0; sample < drafts_.size(); ++sample) {
      co_await samples.start(generate_and_score(sample, wanted));
    }
    co_await samples.join();
  }

  Task<> generate_and_score(std::uint32_t sample, Wanted wanted) {
    Draft& draft = drafts_[sample];
    co_await generate(inquiry_, draft, sample);
    co_await score_where(draft, std::move(wanted));
  }

  Task<> score_where(Draft& draft, Wanted wanted) {
    TaskGroup scores;
    for (const Stage stage : scoring_stages) {
      if (draft.trace.scored[stage] != ScoreStatus::skipped || !wanted(draft.trace, stage))
        continue;
      co_await scores.start(score(draft, stage));
    }
    co_await scores.join();
  }

  Task<> score(Draft& draft, Stage stage) {
    const auto scorer = stage == Stage::reward   ? score_reward
                        : stage == Stage::quorum ? score_quorum
                                                 : score_steps;
    const ScoreStatus status = co_await scorer(inquiry_, draft);
    draft.trace.scored[stage] = status;
  }

  std::vector<Task<>> next_deciding_calls() {
    const auto written = std::ranges::count_if(
        drafts_, [](const Draft& draft) { return draft.trace.status != TraceStatus::skipped; });
    std::vector<Task<>> calls;
    for (const std::size_t sample : rule_.leaders(traces())) {
      Draft& draft = drafts_[sample];
      const auto* cheapest = std::ranges::find_if(scoring_stages, [&](Stage stage) {
        return rule_.uses(stage) && draft.trace.scored[stage] == ScoreStatus::skipped;
      });
      if (draft.trace.status == TraceStatus::skipped) {
        calls.push_back(generate(inquiry_, draft, sample, written));
      } else if (cheapest != scoring_stages.end()) {
        calls.push_back(score(draft, *cheapest));
      }
    }
    return calls;
  }

  const Rule& rule_;
  Inquiry& inquiry_;
  bool is_supplied_;
  std::vector<Draft> drafts_;
};

Task<> write_and_score(const Method& method, Inquiry& inquiry, std::vector<Trace>& traces) {
  QueryRun run(method, inquiry);
  if (method.recipe.effort == Effort::full) {
    co_await run.with_full_effort();
  } else {
    co_await run.with_needed_effort();
  }
  traces = run.traces();
}

}  // namespace

Task<QueryResult> run_query(const Method& method, const Models& models, const Query& query,
                            std::uint64_t order) {
  Inquiry inquiry(method, models, query, order);
  QueryResult result;
  const Recipe& recipe = method.recipe;
  const bool is_original = !query.lineage;
  if (recipe.screener && is_original) result.screening = co_await screen_query(inquiry);
  if (result.screening.status == QueryStatus::ok) {
    const bool evolves = recipe.evolve && is_original;
    TaskGroup parts;
    if (evolves) co_await parts.start(evolve(inquiry, result.candidates));
    if (evolves ? recipe.evolve->trace_originals : !recipe.evolves_only()) {
      co_await parts.start(write_and_score(method, inquiry, result.traces));
    }
    co_await parts.join();
  }
  result.trouble = inquiry.trouble();
  co_return result;
}

}  // namespace tracemill
