#include "tracemill/report/forecast.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

#include "tracemill/core/wilson.h"

namespace tracemill {

Forecast forecast_total(std::span<const double> sample, double population) {
  const auto count = static_cast<double>(sample.size());
  const double seen = std::accumulate(sample.begin(), sample.end(), 0.0);
  if (count >= population) return {seen, seen, seen};
  const double mean = seen / count;
  double squares = 0;
  for (const double value : sample) squares += (value - mean) * (value - mean);
  const double error = std::sqrt(squares / (count - 1) / count * (1 - count / population));
  const double margin = quantile(boost::math::students_t(count - 1), 0.975) * error;
  return {mean * population, std::max((mean - margin) * population, seen),
          (mean + margin) * population};
}

Forecast forecast_count(double hits, double sampled, double population) {
  if (sampled >= population) return {hits, hits, hits};
  const double z = z_95 * std::sqrt(1 - sampled / population);
  return {hits / sampled * population, std::max(wilson_bound(hits, sampled, -z) * population, hits),
          std::min(wilson_bound(hits, sampled, z) * population, population - (sampled - hits))};
}

}  // namespace tracemill
