#pragma once

#include <span>

namespace tracemill {

// A figure for the whole corpus, with its 95% interval.
struct Forecast {
  double value = 0;
  double low = 0;
  double high = 0;

  Forecast times(double factor) const { return {value * factor, low * factor, high * factor}; }
};

// The total over `population` rows, of which `sample` is a random draw of two or more, or all.
// Student's t, with the correction for a finite population. No value may be negative.
Forecast forecast_total(std::span<const double> sample, double population);

// How many of `population` rows have what `hits` of `sampled` had. Wilson's interval, which stays
// honest when a pilot has no hit or no miss.
Forecast forecast_count(double hits, double sampled, double population);

}  // namespace tracemill
