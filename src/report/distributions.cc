#include <fmt/core.h>

#include <algorithm>
#include <boost/json/value_from.hpp>

#include "part.h"

namespace tracemill {
namespace {

constexpr std::size_t score_count = names_of<Score>.size();

// Equal bins. The outer two also take what lies beyond them.
struct Scale {
  double first = 0;  // In steps.
  double step = 1;
  std::size_t bins = 1;
  bool is_discrete = false;  // A bin is one value.

  std::size_t bin_of(double value) const {
    constexpr double slack = 1e-9;  // 0.6 / 0.05 is just below 12.
    const double bin = std::floor(value / step + slack) - first;
    return static_cast<std::size_t>(std::clamp(bin, 0.0, static_cast<double>(bins - 1)));
  }

  json::object to_json() const {
    json::array edges;
    for (std::size_t i = 0; i <= bins; ++i) {
      edges.push_back(number(multiple_of(step, first + static_cast<double>(i))));
    }
    return {{"edges", std::move(edges)}, {"discrete", is_discrete}};
  }
};

Scale scale_for(Score score, std::span<const double> seen) {
  if (score == Score::f1 || score == Score::precision || score == Score::recall) {
    return {0, 0.05, 20};
  }
  if (score == Score::quorum_mean) return {4, 0.25, 16};
  if (seen.empty()) return {};
  const double low = quantile_of(seen, 0.002);
  const double high = quantile_of(seen, 0.998);
  const bool is_count = score != Score::reward;
  const double step = std::max(round_step((high - low) / 36), is_count ? 1 : 1e-9);
  const double first = std::floor(low / step);
  const double bins = std::min(std::floor(high / step) - first + 1, 40.0);
  return {first, step, bins > 1 ? static_cast<std::size_t>(bins) : 1, is_count && step == 1};
}

struct Histogram {
  Scale scale;
  std::vector<std::uint64_t> all = std::vector<std::uint64_t>(scale.bins);
  std::vector<std::uint64_t> kept = all;
  double sum = 0;
  double kept_sum = 0;
};

// Two scores against each other.
struct Grid {
  Score x;
  Score y;
  std::vector<std::uint64_t> cells;  // Row by row, from the lowest y.

  // Updated one value at a time, since sums of squares cancel badly.
  double count = 0;
  double mean_x = 0;
  double mean_y = 0;
  double xx = 0;
  double yy = 0;
  double xy = 0;

  void correlate(double x_value, double y_value) {
    const double dx = x_value - mean_x;
    const double dy = y_value - mean_y;
    ++count;
    mean_x += dx / count;
    mean_y += dy / count;
    xx += dx * (x_value - mean_x);
    yy += dy * (y_value - mean_y);
    xy += dx * (y_value - mean_y);
  }
};

class Distributions final : public PagePart {
 public:
  Distributions(const Recipe& recipe, Preview preview) : recipe_(recipe) {
    for (std::size_t index = 0; index < score_count; ++index) {
      const auto score = static_cast<Score>(index);
      histograms_.push_back({scale_for(score, values_in(preview, recipe.scoring, score))});
    }
    for (Grid& grid : grids_) grid.cells.resize(scale_of(grid.x).bins * scale_of(grid.y).bins);
  }

  void add(const Decided& query) override {
    for (std::size_t sample = 0; sample < query.traces.size(); ++sample) {
      const Trace& trace = query.traces[sample];
      if (trace.status == TraceStatus::ok) add_trace(trace, query.reasons[sample] == Rule::kept);
    }
  }

  json::value to_json() const override {
    json::object scores;
    for (std::size_t index = 0; index < score_count; ++index) {
      if (!has_score(recipe_, static_cast<Score>(index))) continue;
      const Histogram& histogram = histograms_[index];
      json::object entry = histogram.scale.to_json();
      entry["all"] = json::value_from(histogram.all);
      entry["kept"] = json::value_from(histogram.kept);
      entry["sum"] = number(histogram.sum);
      entry["kept_sum"] = number(histogram.kept_sum);
      entry["limits"] = limits_on(static_cast<Score>(index));
      scores[names_of<Score>[index]] = std::move(entry);
    }
    json::array grids;
    for (const Grid& grid : grids_) {
      if (grid.count == 0) continue;
      grids.push_back({{"x", name_of(grid.x)},
                       {"y", name_of(grid.y)},
                       {"cells", json::value_from(grid.cells)},
                       {"correlation", number(grid.xy / std::sqrt(grid.xx * grid.yy))}});
    }
    return {{"scores", std::move(scores)}, {"grids", std::move(grids)}};
  }

 private:
  const Scale& scale_of(Score score) const {
    return histograms_[static_cast<std::size_t>(score)].scale;
  }

  void add_trace(const Trace& trace, bool is_kept) {
    std::array<double, score_count> values{};
    for (std::size_t index = 0; index < score_count; ++index) {
      const double value = values[index] = recipe_.scoring.value(static_cast<Score>(index), trace);
      if (std::isnan(value)) continue;
      Histogram& histogram = histograms_[index];
      const std::size_t bin = histogram.scale.bin_of(value);
      ++histogram.all[bin];
      histogram.sum += value;
      histogram.kept[bin] += is_kept;
      histogram.kept_sum += is_kept ? value : 0;
    }
    for (Grid& grid : grids_) {
      const double x = values[static_cast<std::size_t>(grid.x)];
      const double y = values[static_cast<std::size_t>(grid.y)];
      if (std::isnan(x) || std::isnan(y)) continue;
      ++grid.cells[scale_of(grid.y).bin_of(y) * scale_of(grid.x).bins + scale_of(grid.x).bin_of(x)];
      grid.correlate(x, y);
    }
  }

  json::array limits_on(Score score) const {
    json::array limits;
    for (const Bound& bound : recipe_.filter.bounds) {
      if (bound.score == score) limits.push_back(number(bound.limit));
    }
    if (score == Score::quorum_mean && recipe_.filter.require_quorum) {
      limits.push_back(recipe_.scoring.threshold);
    }
    return limits;
  }

  const Recipe& recipe_;
  std::vector<Histogram> histograms_;
  std::array<Grid, 2> grids_{Grid{Score::recall, Score::precision}, Grid{Score::f1, Score::reward}};
};

}  // namespace

bool has_score(const Recipe& recipe, Score score) {
  if (score == Score::tokens) return !recipe.corpus.supplies_responses();
  return score == Score::characters || recipe.runs(stage_of(score));
}

std::vector<double> values_in(Preview preview, const Scoring& scoring, Score score) {
  std::vector<double> values;
  for (const Row& row : preview) {
    for (const Trace& trace : row.outcome->traces) {
      const double value = scoring.value(score, trace);
      if (trace.status == TraceStatus::ok && std::isfinite(value)) values.push_back(value);
    }
  }
  std::ranges::sort(values);
  return values;
}

double round_step(double width) {
  if (!std::isnormal(width)) return 1;
  const double power = std::pow(10, std::floor(std::log10(width)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= width) return factor * power;
  }
  return 10 * power;
}

double multiple_of(double step, double times) {
  return std::strtod(fmt::format("{:.12g}", step * times).c_str(), nullptr) + 0.0;  // Never -0.
}

std::unique_ptr<PagePart> distributions_part(const Selection& selection, Preview preview) {
  return std::make_unique<Distributions>(selection.recipe(), preview);
}

}  // namespace tracemill
