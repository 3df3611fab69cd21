#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "part.h"
#include "reduce_command.h"
#include "tracemill/reduce/reduce.h"
#include "tracemill/report/joint_table.h"

namespace tracemill {
namespace {

struct Slider {
  std::string key;
  std::vector<double> limits;  // From loose to strict. Stop 0 is "off", and stop 1 the first.
  std::vector<Rule> rules;     // For each limit, a rule with that test alone.
  std::size_t start = 0;       // The stop that the recipe is at.
  std::string switch_key;      // The flag that turns it off, unless `null` does.

  std::uint8_t last_stop_passed(const Trace& trace) const {
    const auto passes = [&](const Rule& rule) { return rule.passes(trace); };
    return std::ranges::partition_point(rules, passes) - rules.begin();
  }

  Settings settings_at(std::size_t stop) const {
    Settings settings;
    if (!switch_key.empty()) settings[switch_key] = stop > 0 ? "true" : "false";
    if (stop > 0) settings[key] = fmt::format("{}", limits[stop - 1]);
    if (stop == 0 && switch_key.empty()) settings[key] = "null";
    return settings;
  }
};

Slider slider_over(std::string key, std::set<double> limits, std::optional<double> own,
                   bool is_minimum) {
  if (own) limits.insert(*own);
  Slider slider{std::move(key), {limits.begin(), limits.end()}};
  if (!is_minimum) std::ranges::reverse(slider.limits);
  if (own) slider.start = std::ranges::find(slider.limits, *own) - slider.limits.begin() + 1;
  return slider;
}

// Moves the test from `rest` into a slider.
Slider take_bound(Bound bound, std::set<double> limits, const Scoring& scoring, Filter& rest) {
  std::optional<double> own;
  std::erase_if(rest.bounds, [&](const Bound& other) {
    const bool is_same = name_of(other) == name_of(bound);
    if (is_same) own = other.limit;
    return is_same;
  });
  // A recipe whose minimum is above its maximum is refused.
  for (const Bound& other : rest.bounds) {
    if (other.score != bound.score) continue;
    std::erase_if(limits, [&](double limit) {
      return bound.is_minimum ? limit > other.limit : limit < other.limit;
    });
  }
  Slider slider = slider_over("filter." + name_of(bound), std::move(limits), own, bound.is_minimum);
  for (const double limit : slider.limits) {
    bound.limit = limit;
    slider.rules.emplace_back(Filter{.bounds = {bound}}, scoring);
  }
  return slider;
}

Slider take_quorum(Scoring scoring, Filter& rest) {
  const auto own = rest.require_quorum ? std::optional(scoring.threshold) : std::nullopt;
  rest.require_quorum = false;
  Slider slider = slider_over("quorum.threshold", {2, 2.5, 3, 3.5, 4, 4.5}, own, true);
  slider.switch_key = "filter.require_quorum";
  for (const double limit : slider.limits) {
    scoring.threshold = limit;
    slider.rules.emplace_back(Filter{.require_quorum = true}, scoring);
  }
  return slider;
}

std::set<double> round_quantiles(std::span<const double> sorted,
                                 std::initializer_list<double> shares) {
  std::set<double> limits;
  if (sorted.empty()) return limits;
  const double step = round_step((quantile_of(sorted, 0.95) - quantile_of(sorted, 0.05)) / 60);
  for (const double share : shares) {
    const double limit = multiple_of(step, std::round(quantile_of(sorted, share) / step));
    if (std::isfinite(limit)) limits.insert(limit);
  }
  return limits;
}

// With the recipe's own limits added, the table has at most 16 x 6 x 8 x 13 x 7 = 69,888 cells.
std::vector<Slider> take_sliders(const Recipe& recipe, Preview preview, Filter& rest) {
  std::vector<Slider> sliders;
  const auto add = [&](Score score, bool is_minimum, std::set<double> limits) {
    if (!has_score(recipe, score) || limits.empty()) return;
    sliders.push_back(take_bound({score, is_minimum}, std::move(limits), recipe.scoring, rest));
  };
  const auto seen = [&](Score score) { return values_in(preview, recipe.scoring, score); };
  add(Score::f1, true, {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1});
  add(Score::wrong_steps, false, {0, 1, 2, 3});
  if (recipe.runs(Stage::quorum)) sliders.push_back(take_quorum(recipe.scoring, rest));
  add(Score::reward, true,
      round_quantiles(seen(Score::reward), {.05, .1, .2, .3, .4, .5, .6, .7, .8, .9, .95}));
  const Score length = has_score(recipe, Score::tokens) ? Score::tokens : Score::characters;
  add(length, false, round_quantiles(seen(length), {.25, .5, .75, .9, .99}));
  return sliders;
}

std::vector<std::size_t> stop_counts(const std::vector<Slider>& sliders) {
  std::vector<std::size_t> counts;
  counts.reserve(sliders.size());
  for (const Slider& slider : sliders) counts.push_back(slider.limits.size() + 1);
  return counts;
}

// A trace passes a filter if it passes each test, so the tests can be asked one by one.
class Sliders final : public PagePart {
 public:
  Sliders(const Selection& selection, Preview preview, std::filesystem::path run_directory)
      : selection_(selection),
        run_directory_(std::move(run_directory)),
        rest_(selection.recipe().filter),
        sliders_(take_sliders(selection.recipe(), preview, rest_)),
        fixed_(rest_, selection.recipe().scoring),
        table_(stop_counts(sliders_), rest_.keep) {}

  void add(const Decided& query) override {
    points_.clear();
    for (const Trace& trace : query.traces) {
      if (!fixed_.passes(trace)) continue;
      JointTable::Point& point = points_.emplace_back();
      for (std::size_t i = 0; i < sliders_.size(); ++i) {
        point[i] = sliders_[i].last_stop_passed(trace);
      }
    }
    table_.add_query(points_);
  }

  json::value to_json() const override {
    const Settings stored = settings_of(stored_recipe(selection_.store(), {}));
    Settings others = settings_of(selection_.recipe());
    for (const auto& [key, value] : stored) others.emplace(key, "null");
    json::array sliders;
    for (const Slider& slider : sliders_) {
      others.erase(slider.key);
      others.erase(slider.switch_key);
      sliders.push_back(describe(slider, stored));
    }
    json::array cells;
    for (const JointTable::Counts& cell : table_.cells()) {
      cells.insert(cells.end(), {cell.passing, cell.kept, cell.queries});
    }
    const std::string directory =
        shell_word(std::filesystem::weakly_canonical(run_directory_).string());
    return {{"sliders", std::move(sliders)},
            {"cells", std::move(cells)},
            {"keep", rest_.keep},
            {"uncounted", corpus_wide_filters()},
            {"command", "tracemill reduce " + directory + set_options(others, stored)}};
  }

 private:
  static json::object describe(const Slider& slider, const Settings& stored) {
    json::array stops;
    for (std::size_t stop = 0; stop <= slider.limits.size(); ++stop) {
      stops.push_back({{"limit", stop > 0 ? number(slider.limits[stop - 1]) : nullptr},
                       {"options", set_options(slider.settings_at(stop), stored)}});
    }
    return {{"key", slider.key}, {"stops", std::move(stops)}, {"start", slider.start}};
  }

  json::array corpus_wide_filters() const {
    const Rule rule(selection_.recipe().filter, selection_.recipe().scoring);
    json::array names;
    for (const std::string& reason : selection_.reasons()) {
      if (std::ranges::count(rule.reasons(), reason) == 0) names.emplace_back(reason);
    }
    return names;
  }

  const Selection& selection_;
  std::filesystem::path run_directory_;
  Filter rest_;  // What no slider moves.
  std::vector<Slider> sliders_;
  Rule fixed_;
  JointTable table_;
  std::vector<JointTable::Point> points_;
};

}  // namespace

std::unique_ptr<PagePart> sliders_part(const Selection& selection, Preview preview,
                                       const std::filesystem::path& run_directory) {
  return std::make_unique<Sliders>(selection, preview, run_directory);
}

}  // namespace tracemill
