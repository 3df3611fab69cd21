#include "tracemill/reduce/selection.h"

#include <algorithm>
#include <cmath>

#include "contest.h"
#include "percentiles.h"
#include "tracemill/core/error.h"

namespace tracemill {
namespace {

double pass_rate_of(std::span<const Trace> traces, std::span<const Rule::Reason> reasons,
                    const Rule& rule) {
  double known = 0;
  double passed = 0;
  for (std::size_t sample = 0; sample < traces.size(); ++sample) {
    const TraceStatus status = traces[sample].status;
    const bool is_fault = status == TraceStatus::too_long || status == TraceStatus::refused ||
                          status == TraceStatus::failed || reasons[sample] == rule.unscored();
    known += !is_fault;
    passed += reasons[sample] == Rule::kept || reasons[sample] == rule.outranked();
  }
  return known > 0 ? passed / known : not_scored;
}

void count(const Decided& decided, Funnel& funnel) {
  ++funnel.rows;
  ++funnel.rows_by_status.at(static_cast<std::size_t>(decided.row.entry.status));
  const Entry& entry = decided.row.entry;
  if (entry.lineage) ++funnel.evolved_by_status.at(static_cast<std::size_t>(entry.status));
  funnel.untraced +=
      entry.status == QueryStatus::ok && decided.row.outcome && decided.traces.empty();
  funnel.unfinished += decided.is_unfinished();
  funnel.traces += decided.traces.size();
  for (const Trace& trace : decided.traces) {
    ++funnel.traces_by_status.at(static_cast<std::size_t>(trace.status));
  }
  for (const Rule::Reason reason : decided.reasons) {
    if (reason != Rule::kept) ++funnel.dropped[reason - 1].traces;
  }
  funnel.kept += decided.kept.size();
  funnel.queries_kept += !decided.kept.empty();
}

}  // namespace

bool has_skipped(const Trace& trace) {
  return trace.status == TraceStatus::skipped ||
         std::ranges::count(trace.scored.values, ScoreStatus::skipped) > 0;
}

Manifest manifest_of(const Store& store) {
  std::optional<Manifest> manifest = store.manifest();
  if (!manifest) throw bad_input("the run has stored nothing yet; start it with `tracemill run`");
  return std::move(*manifest);
}

Selection::Selection(const Store& store, const Recipe& recipe)
    : store_(store),
      recipe_(recipe),
      manifest_(manifest_of(store)),
      extent_(store.extent()),
      rule_(filter_with_percentiles(), recipe.scoring),
      reasons_(rule_.reasons()) {
  if (recipe.effort == Effort::needed) {
    skipped_ = add_reason("skipped", "`effort: needed` saw that they could not be kept");
  }
  if (recipe.filter.corpus.min_pass_rate) too_hard_ = add_reason("min_pass_rate");
  if (recipe.filter.corpus.max_pass_rate) too_easy_ = add_reason("max_pass_rate");
  hold_contest();
}

void Selection::scan(const std::function<void(const Row&, std::span<const Trace>)>& visit) const {
  store_.scan(0, extent_.rows, manifest_.method, [&](const Row& row) {
    visit(row, row.outcome ? row.outcome->traces : std::span<const Trace>());
    return true;
  });
}

void Selection::for_each_entry(const std::function<void(const Row&)>& visit) const {
  const Digest no_method;  // Matches no outcome, so none is decoded.
  store_.scan(0, extent_.rows, no_method, [&](const Row& row) {
    visit(row);
    return true;
  });
}

Filter Selection::filter_with_percentiles() {
  const TraceSource all_traces = [this](const std::function<void(const Trace&)>& visit) {
    scan([&](const Row&, std::span<const Trace> traces) {
      for (const Trace& trace : traces) visit(trace);
    });
  };
  Filter filter = recipe_.filter;
  for (const Bound& bound :
       resolve_percentiles(filter.corpus.percentiles, recipe_.scoring, all_traces)) {
    filter.bounds.push_back(bound);
    if (std::isnan(bound.limit)) continue;
    notes_[name_of(bound)] =
        fmt::format("{} {}", bound.is_minimum ? "below" : "above", bound.limit);
  }
  return filter;
}

Rule::Reason Selection::add_reason(std::string name, std::string note) {
  notes_[name] = std::move(note);
  reasons_.push_back(std::move(name));
  return static_cast<Rule::Reason>(reasons_.size() - 1);
}

void Selection::hold_contest() {
  constexpr std::array kinds{Loss::near_duplicates, Loss::quota, Loss::max_total};
  Contest contest(store_, recipe_.filter, rule_);
  if (std::ranges::none_of(kinds, [&](Loss loss) { return contest.applies(loss); })) return;
  decide([&](const Decided& query) { contest.enter(query); });
  const std::vector<Loss> losses = contest.settle();
  std::map<Loss, Rule::Reason> reason_for{{Loss::none, Rule::kept}};
  for (const Loss loss : kinds) {
    if (!contest.applies(loss)) continue;
    reason_for[loss] = add_reason(std::string(name_of(loss)), contest.note(loss));
  }
  for (const Loss loss : losses) contested_.push_back(reason_for[loss]);
}

Rule::Reason Selection::difficulty_fault(double pass_rate) const {
  const CorpusFilter& filter = recipe_.filter.corpus;
  if (pass_rate < filter.min_pass_rate.value_or(0)) return too_hard_;
  return pass_rate > filter.max_pass_rate.value_or(1) ? too_easy_ : Rule::kept;
}

void Selection::decide(const Visit& visit) const {
  std::size_t entrant = 0;
  std::vector<std::size_t> kept;
  scan([&](const Row& row, std::span<const Trace> traces) {
    std::vector<Rule::Reason> reasons = rule_.decide(traces, &kept);
    double pass_rate = pass_rate_of(traces, reasons, rule_);
    for (std::size_t sample = 0; skipped_ != Rule::kept && sample < traces.size(); ++sample) {
      if (reasons[sample] == Rule::kept && has_skipped(traces[sample])) {
        throw bad_input(
            "this filter needs scores that `effort: needed` skipped; repeat `tracemill run` with "
            "the new filter or with `--set effort=full`, which pays only for the missing calls");
      }
      if (reasons[sample] == rule_.outranked() && rule_.is_undecided(traces[sample])) {
        reasons[sample] = skipped_;
        pass_rate = not_scored;
      }
    }
    const Rule::Reason fault = difficulty_fault(pass_rate);
    for (const std::size_t sample : kept) {
      reasons[sample] =
          fault != Rule::kept || contested_.empty() ? fault : contested_.at(entrant++);
    }
    std::erase_if(kept, [&](std::size_t sample) { return reasons[sample] != Rule::kept; });
    visit({row, traces, reasons, kept, pass_rate});
  });
}

Funnel Selection::for_each(const Visit& visit) const {
  Funnel funnel{.is_whole = extent_.is_whole,
                .simulated = manifest_.simulated,
                .evolves_only = recipe_.evolves_only()};
  for (const std::string& reason : std::span(reasons_).subspan(1)) {
    funnel.dropped.push_back({reason, 0, notes_.contains(reason) ? notes_.at(reason) : ""});
  }
  decide([&](const Decided& query) {
    count(query, funnel);
    visit(query);
  });
  return funnel;
}

}  // namespace tracemill
