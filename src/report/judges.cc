// What the experts and the judge said, and which calls gave no score.

#include <boost/json/value_from.hpp>

#include "part.h"
#include "tracemill/report/ratings.h"

namespace tracemill {
namespace {

constexpr std::size_t most_pairwise_experts = 24;

class Experts final : public PagePart {
 public:
  explicit Experts(const Recipe& recipe) : experts_(recipe.experts), ratings_(experts_.size()) {}

  void add(const Decided& query) override {
    for (const Trace& trace : query.traces) {
      if (trace.scored[Stage::quorum] == ScoreStatus::ok) ratings_.add(trace.ratings);
    }
  }

  json::value to_json() const override {
    json::array experts;
    for (std::size_t expert = 0; expert < experts_.size(); ++expert) {
      json::array alphas;
      for (std::size_t other = 0; other < std::min(experts_.size(), most_pairwise_experts);
           ++other) {
        alphas.push_back(number(ratings_.alpha(expert, other)));
      }
      experts.push_back({{"name", experts_[expert].label},
                         {"ratings", json::value_from(ratings_.ratings_by(expert))},
                         {"leniency", number(ratings_.leniency(expert))},
                         {"alphas", std::move(alphas)}});
    }
    return {{"experts", std::move(experts)}, {"alpha", number(ratings_.alpha())}};
  }

 private:
  const std::vector<Expert>& experts_;
  Ratings ratings_;
};

template <class Enum>
class Tally {
 public:
  void add(Enum value) { ++counts_[static_cast<std::size_t>(value)]; }

  json::object to_json() const {
    json::object named;
    for (std::size_t i = 0; i < counts_.size(); ++i) named[names_of<Enum>[i]] = counts_[i];
    return named;
  }

 private:
  std::array<std::uint64_t, names_of<Enum>.size()> counts_{};
};

class Statuses final : public PagePart {
 public:
  explicit Statuses(const Recipe& recipe) : recipe_(recipe) {}

  void add(const Decided& query) override {
    for (const Trace& trace : query.traces) {
      traces_.add(trace.status);
      for (const Stage stage : scoring_stages) scores_[stage].add(trace.scored[stage]);
      if (trace.scored[Stage::steps] != ScoreStatus::ok) continue;
      answers_.add(trace.judgement.answer);
      unsafe_ += !trace.judgement.safe;
      for (const Step& step : trace.judgement.steps) verdicts_.add(step.verdict);
    }
  }

  json::value to_json() const override {
    json::object stages{{name_of(Stage::generate), traces_.to_json()}};
    for (const Stage stage : scoring_stages) {
      if (recipe_.runs(stage)) stages[name_of(stage)] = scores_[stage].to_json();
    }
    return {{"stages", std::move(stages)},
            {"verdicts", verdicts_.to_json()},
            {"answers", answers_.to_json()},
            {"unsafe", unsafe_}};
  }

 private:
  const Recipe& recipe_;
  Tally<TraceStatus> traces_;
  ByStage<Tally<ScoreStatus>> scores_;
  Tally<Verdict> verdicts_;
  Tally<Agreement> answers_;
  std::uint64_t unsafe_ = 0;
};

}  // namespace

std::unique_ptr<PagePart> experts_part(const Selection& selection) {
  return std::make_unique<Experts>(selection.recipe());
}

std::unique_ptr<PagePart> statuses_part(const Selection& selection) {
  return std::make_unique<Statuses>(selection.recipe());
}

}  // namespace tracemill
