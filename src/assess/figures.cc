#include "figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace tracemill {
namespace {

using Cases = std::vector<Case>;

Figure figure_of(std::string column, const Share& share) {
  return {std::move(column), estimate(share), share.count, share.of};
}

bool has_references(const Cases& cases) {
  return std::ranges::none_of(cases, [](const Case& one) { return one.sample.reference.empty(); });
}

bool needs_reference(Score score) { return score == Score::f1 || score == Score::recall; }

// The tests of the recipe's filter that mean something for these cases.
Rule rule_for(const Cases& cases, const Recipe& recipe) {
  Filter filter = recipe.filter;
  if (!has_references(cases)) {
    std::erase_if(filter.bounds, [](const Bound& bound) { return needs_reference(bound.score); });
    filter.answers.clear();
  }
  return {filter, recipe.scoring};
}

// As in ProcessBench, a reply that cannot be read is a miss.
FigureTable first_errors(const Cases& cases, const Recipe& recipe) {
  Share flawed;
  Share sound;
  for (const Case& one : cases) {
    if (!one.first_error) continue;
    (*one.first_error > 0 ? flawed : sound).add(first_error_found(one) == one.first_error);
  }
  if (!recipe.steps || flawed.of + sound.of == 0) return {};
  return {"first_error",
          "Finding the first wrong step, in percent",
          true,
          {{"judge",
            {figure_of("flawed right", flawed),
             figure_of("sound right", sound),
             {"F1", harmonic_mean(flawed, sound), std::nullopt, flawed.of + sound.of}}}}};
}

// A reward has no scale of its own, so its thresholds come from the scores seen.
std::vector<double> reward_limits(const Cases& cases, const Scoring& scoring) {
  std::vector<double> rewards;
  for (const Case& one : cases) rewards.push_back(scoring.value(Score::reward, one.trace));
  std::erase_if(rewards, [](double reward) { return std::isnan(reward); });
  std::ranges::sort(rewards);
  std::vector<double> limits;
  for (std::size_t fifth = 1; fifth < 5 && !rewards.empty(); ++fifth) {
    limits.push_back(std::floor(100 * rewards[fifth * rewards.size() / 5]) / 100);
  }
  limits.erase(std::unique(limits.begin(), limits.end()), limits.end());
  return limits;
}

FigureTable thresholds(const Cases& cases, const Recipe& recipe) {
  if (std::ranges::none_of(cases, [](const Case& one) { return one.first_error.has_value(); }))
    return {};
  FigureTable table{"thresholds", "Mistakes at each threshold alone, in percent"};
  const auto add = [&](std::string name, const Rule& rule) {
    Share flawed;
    Share sound;
    for (const Case& one : cases) {
      if (one.first_error > 0) flawed.add(rule.passes(one.trace));
      if (one.first_error == 0) sound.add(!rule.passes(one.trace));
    }
    table.rows.push_back(
        {std::move(name), {figure_of("flawed pass", flawed), figure_of("sound fail", sound)}});
  };
  const auto add_bounds = [&](Score score, bool is_minimum, const std::vector<double>& limits) {
    if (!recipe.runs(stage_of(score)) || (needs_reference(score) && !has_references(cases))) return;
    for (const double limit : limits) {
      const Bound bound{score, is_minimum, limit};
      add(fmt::format("filter.{}={}", name_of(bound), limit),
          Rule({.bounds = {bound}}, recipe.scoring));
    }
  };
  add_bounds(Score::wrong_steps, false, {0, 1, 2});
  add_bounds(Score::precision, true, {0.6, 0.7, 0.8, 0.9, 1});
  add_bounds(Score::f1, true, {0.5, 0.6, 0.7, 0.8, 0.9, 1});
  add_bounds(Score::reward, true, reward_limits(cases, recipe.scoring));
  for (const double threshold : {2.5, 3.0, 3.5, 4.0, 4.5}) {
    Scoring scoring = recipe.scoring;
    scoring.threshold = threshold;
    if (recipe.experts.empty()) break;
    add(fmt::format("quorum.threshold={}", threshold), Rule({.require_quorum = true}, scoring));
  }
  add("the whole filter", rule_for(cases, recipe));
  return table;
}

FigureTable correlations(const Cases& cases, const Recipe& recipe) {
  if (std::ranges::all_of(cases, [](const Case& one) { return std::isnan(one.rating); })) return {};
  FigureTable table{"ratings", "Rank correlation with the labelled ratings", false};
  const auto add = [&](std::string name, const std::function<double(const Trace&)>& score_of) {
    std::vector<double> labels;
    std::vector<double> scores;
    for (const Case& one : cases) {
      if (std::isnan(one.rating) || std::isnan(score_of(one.trace))) continue;
      labels.push_back(one.rating);
      scores.push_back(score_of(one.trace));
    }
    table.rows.push_back(
        {std::move(name),
         {{"Spearman", rank_correlation(labels, scores), std::nullopt, labels.size()}}});
  };
  for (const Score score : {Score::f1, Score::precision, Score::reward, Score::quorum_mean}) {
    if (!recipe.runs(stage_of(score)) || (needs_reference(score) && !has_references(cases)))
      continue;
    add(std::string(name_of(score)),
        [&](const Trace& trace) { return recipe.scoring.value(score, trace); });
  }
  for (std::size_t seat = 0; seat < recipe.experts.size(); ++seat) {
    add("expert " + recipe.experts[seat].label, [&](const Trace& trace) {
      return trace.ratings.at(seat) > 0 ? trace.ratings[seat] : not_scored;
    });
  }
  return table;
}

// The very step that was changed, or the answer that was swapped. With nothing planted, either.
bool judge_objects(const Case& one) {
  if (one.trace.scored[Stage::steps] != ScoreStatus::ok) return false;
  const Judgement& said = one.trace.judgement;
  if (one.first_error) return said.steps.at(*one.first_error - 1).verdict == Verdict::wrong;
  const bool faults_answer = !one.sample.reference.empty() && said.answer == Agreement::contradicts;
  return faults_answer || (one.plant == Plant::none && first_error_found(one) > 0);
}

FigureTable catches(const Cases& cases, const Recipe& recipe) {
  FigureTable table{"planted", "Planted errors that were caught, in percent"};
  const Rule rule = rule_for(cases, recipe);
  for (const Plant plant : {Plant::number, Plant::negation, Plant::other_answer, Plant::none}) {
    Share judge;
    Share quorum;
    Share filter;
    for (const Case& one : cases) {
      if (one.plant != plant) continue;
      judge.add(judge_objects(one));
      quorum.add(recipe.scoring.quorum(one.trace) == QuorumClass::bad);
      filter.add(!rule.passes(one.trace));
    }
    FigureRow& row = table.rows.emplace_back(FigureRow{std::string(name_of(plant))});
    if (recipe.steps) row.figures.push_back(figure_of("by the judge", judge));
    if (!recipe.experts.empty()) row.figures.push_back(figure_of("by the quorum", quorum));
    row.figures.push_back(figure_of("by the whole filter", filter));
  }
  return table;
}

}  // namespace

bool is_left_out(const Case& one) {
  const CallErrors errors = errors_in({.traces = {one.trace}});
  return one.trace.status != TraceStatus::ok || errors.transient + errors.lasting > 0;
}

std::optional<std::size_t> first_error_found(const Case& one) {
  if (one.trace.scored[Stage::steps] != ScoreStatus::ok) return std::nullopt;
  const std::vector<Step>& steps = one.trace.judgement.steps;
  const auto first = std::ranges::find_if(steps, [&](const Step& step) {
    return step.verdict == Verdict::wrong ||
           (one.counts_retracted && step.verdict == Verdict::retracted);
  });
  return first == steps.end() ? 0 : first - steps.begin() + 1;
}

std::vector<FigureTable> figures_of(const Cases& cases, const Recipe& recipe) {
  if (!cases.empty() && cases.front().plant) return {catches(cases, recipe)};
  std::vector<FigureTable> tables{first_errors(cases, recipe), thresholds(cases, recipe),
                                  correlations(cases, recipe)};
  std::erase_if(tables, [](const FigureTable& table) { return table.rows.empty(); });
  return tables;
}

}  // namespace tracemill
