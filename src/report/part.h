#pragma once

#include <boost/json/value.hpp>
#include <cmath>
#include <memory>

#include "tracemill/reduce/selection.h"

namespace tracemill {

namespace json = boost::json;

// One section's data, gathered in a pass over the run and in bounded space.
class PagePart {
 public:
  virtual ~PagePart() = default;

  virtual void add(const Decided& query) = 0;
  virtual json::value to_json() const = 0;
};

// A random sample of the finished queries, from which scales and stops are chosen.
using Preview = std::span<const Row>;

// No tokenizer has seen a supplied response, so it has no count of tokens.
bool has_score(const Recipe& recipe, Score score);

// The score's values in `preview`, sorted and without NaN.
std::vector<double> values_in(Preview preview, const Scoring& scoring, Score score);

// `sorted` must not be empty.
inline double quantile_of(std::span<const double> sorted, double share) {
  return sorted[std::lround(share * static_cast<double>(sorted.size() - 1))];
}

// The least of 1, 2 or 5 times a power of ten that is not below `width`.
double round_step(double width);

// The double that a user would get by typing the number, not 0.30000000000000004.
double multiple_of(double step, double times);

// JSON has no NaN.
inline json::value number(double value) {
  return std::isfinite(value) ? json::value(value) : json::value(nullptr);
}

// JSON with no `<`, so that no text in it can end the element that holds it.
std::string page_json(const json::value& value);

// The selection must outlive them.
std::unique_ptr<PagePart> distributions_part(const Selection& selection, Preview preview);
std::unique_ptr<PagePart> sliders_part(const Selection& selection, Preview preview,
                                       const std::filesystem::path& run_directory);
std::unique_ptr<PagePart> pass_rates_part(const Selection& selection, Preview preview);
std::unique_ptr<PagePart> experts_part(const Selection& selection);
std::unique_ptr<PagePart> statuses_part(const Selection& selection);
std::unique_ptr<PagePart> evolution_part(const Selection& selection);
std::unique_ptr<PagePart> examples_part(const Selection& selection);

}  // namespace tracemill
