#pragma once

#include <functional>
#include <span>

#include "tracemill/recipe/recipe.h"
#include "tracemill/reduce/funnel.h"
#include "tracemill/store/store.h"

namespace tracemill {

// A stored row, and what the filter made of its traces.
struct Decided {
  const Row& row;
  std::span<const Trace> traces;          // None if the row is set aside or unfinished.
  std::span<const Rule::Reason> reasons;  // For each trace, an index into Selection::reasons().
  std::span<const std::size_t> kept;      // Sample numbers, best first.
  double pass_rate = not_scored;  // Of its traces, leaving out those that a fault left unjudged.

  bool is_unfinished() const { return row.entry.status == QueryStatus::ok && !row.outcome; }
};

// Decides which traces of a run are kept. Every output takes its decisions and its counts from
// here, so that no two disagree.
class Selection {
 public:
  // Passes over the store if a filter is corpus-wide. Both arguments must outlive it and stay as
  // they are. Here and in for_each(), a filter that needs scores which the
  // run skipped is bad input.
  Selection(const Store& store, const Recipe& recipe);

  // "none", then why a trace can be dropped, in the order that the filters apply.
  const std::vector<std::string>& reasons() const { return reasons_; }

  // Visits every row in corpus order, reading no text.
  Funnel for_each(const std::function<void(const Decided&)>& visit) const;

  // A quicker pass, whose rows have no outcome.
  void for_each_entry(const std::function<void(const Row&)>& visit) const;

  const Store& store() const { return store_; }
  const Recipe& recipe() const { return recipe_; }
  const Manifest& manifest() const { return manifest_; }
  const Extent& extent() const { return extent_; }

 private:
  using Visit = std::function<void(const Decided&)>;

  void scan(const std::function<void(const Row&, std::span<const Trace>)>& visit) const;
  Filter filter_with_percentiles();
  Rule::Reason add_reason(std::string name, std::string note = "");
  void hold_contest();
  void decide(const Visit& visit) const;
  Rule::Reason difficulty_fault(double pass_rate) const;

  const Store& store_;
  const Recipe& recipe_;
  Manifest manifest_;
  Extent extent_;
  std::map<std::string, std::string> notes_;  // By reason.
  Rule rule_;
  std::vector<std::string> reasons_;
  Rule::Reason skipped_ = Rule::kept;  // These three stay `kept` where they do not apply.
  Rule::Reason too_hard_ = Rule::kept;
  Rule::Reason too_easy_ = Rule::kept;
  // For each trace that its own query keeps, in corpus order. Empty if queries do not compete.
  std::vector<Rule::Reason> contested_;
};

// Whether `effort: needed` left out the trace or any of its scores.
bool has_skipped(const Trace& trace);

// Throws bad input if no run has written to the store.
Manifest manifest_of(const Store& store);

}  // namespace tracemill
