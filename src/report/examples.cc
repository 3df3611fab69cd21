#include "dossier.h"
#include "part.h"
#include "tracemill/core/reservoir.h"

namespace tracemill {
namespace {

constexpr std::size_t examples_a_kind = 8;
constexpr std::size_t text_bytes = 16'000;
constexpr std::size_t bytes_a_kind = 600'000;

struct Example {
  Row row;
  std::size_t sample;
  Rule::Reason reason;
};

// The recipe's rule with each threshold eased by about the least that its score can move.
Rule slightly_looser(const Recipe& recipe) {
  Filter filter = recipe.filter;
  for (Bound& bound : filter.bounds) {
    const bool is_small_count = bound.score == Score::wrong_steps || bound.score == Score::steps;
    const double margin = is_small_count ? 1 : std::abs(bound.limit) / 10;
    bound.limit += bound.is_minimum ? -margin : margin;
  }
  Scoring scoring = recipe.scoring;
  scoring.threshold -= 0.25;
  return {std::move(filter), scoring};
}

class Examples final : public PagePart {
 public:
  explicit Examples(const Selection& selection)
      : selection_(selection),
        rule_(selection.recipe().filter, selection.recipe().scoring),
        looser_(slightly_looser(selection.recipe())),
        by_reason_(selection.reasons().size(), Reservoir<Example>(examples_a_kind)) {}

  void add(const Decided& query) override {
    for (std::size_t sample = 0; sample < query.traces.size(); ++sample) {
      const Trace& trace = query.traces[sample];
      if (trace.reply == Digest()) continue;
      const Rule::Reason reason = query.reasons[sample];
      const bool is_near = reason != Rule::kept && looser_.passes(trace) && !rule_.passes(trace);
      (is_near ? borderline_ : by_reason_[reason]).enter(trace.reply, [&] {
        return Example{query.row, sample, reason};
      });
    }
  }

  json::value to_json() const override {
    return {{"kept", described(by_reason_[Rule::kept].winners())},
            {"borderline", described(borderline_.winners())},
            {"dropped", described(dropped())}};
  }

 private:
  // One for each reason, and more by turns if the reasons are few. Being outranked is no fault.
  std::vector<Example> dropped() const {
    std::vector<Example> examples;
    for (std::size_t turn = 0; turn < examples_a_kind && examples.size() < examples_a_kind;
         ++turn) {
      for (std::size_t reason = 1; reason < by_reason_.size(); ++reason) {
        const std::string& name = selection_.reasons()[reason];
        if (name == "keep" || name == "skipped") continue;
        std::vector<Example> winners = by_reason_[reason].winners();
        if (turn < winners.size()) examples.push_back(std::move(winners[turn]));
      }
    }
    return examples;
  }

  json::array described(const std::vector<Example>& examples) const {
    json::array all;
    std::size_t bytes = 0;
    for (const auto& [row, sample, reason] : examples) {
      json::value example{{"query", query_dossier(selection_, row, text_bytes)},
                          {"trace", trace_dossier(selection_, row, sample, reason, text_bytes)}};
      bytes += page_json(example).size();
      if (bytes > bytes_a_kind) break;
      all.push_back(std::move(example));
    }
    return all;
  }

  const Selection& selection_;
  Rule rule_;
  Rule looser_;
  std::vector<Reservoir<Example>> by_reason_;
  Reservoir<Example> borderline_{examples_a_kind};
};

}  // namespace

std::unique_ptr<PagePart> examples_part(const Selection& selection) {
  return std::make_unique<Examples>(selection);
}

}  // namespace tracemill
