#include "tracemill/assess/statistics.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "tracemill/core/wilson.h"

namespace tracemill {
namespace {

double bound(const Share& share, double z) {
  return wilson_bound(static_cast<double>(share.count), static_cast<double>(share.of), z);
}

double harmonic(double a, double b) { return a + b == 0 ? 0 : 2 * a * b / (a + b); }

// Each rank less the mean of all ranks.
std::vector<double> centred_ranks(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  for (const double value : values) {
    const auto [first, last] = std::ranges::equal_range(sorted, value);
    ranks.push_back(static_cast<double>((first - sorted.begin()) - (sorted.end() - last)) / 2);
  }
  return ranks;
}

}  // namespace

Estimate estimate(const Share& share) {
  if (share.of == 0) return {};
  return {bound(share, 0), bound(share, -z_95), bound(share, z_95)};
}

Estimate harmonic_mean(const Share& first, const Share& second) {
  if (first.of == 0 || second.of == 0) return {};
  constexpr int reach = 200;  // Grid points on each side, out to 4 standard errors.
  std::vector<std::pair<double, double>> weighted;
  double total = 0;
  for (int i = -reach; i <= reach; ++i) {
    for (int j = -reach; j <= reach; ++j) {
      const double x = 4.0 * i / reach;
      const double y = 4.0 * j / reach;
      weighted.emplace_back(harmonic(bound(first, x), bound(second, y)),
                            std::exp(-(x * x + y * y) / 2));
      total += weighted.back().second;
    }
  }
  std::ranges::sort(weighted);
  Estimate mean{.value = harmonic(bound(first, 0), bound(second, 0))};
  double below = 0;
  for (const auto& [value, weight] : weighted) {
    if (below <= 0.025 * total) mean.low = value;
    if (below <= 0.975 * total) mean.high = value;
    below += weight;
  }
  return mean;
}

Estimate rank_correlation(std::span<const double> first, std::span<const double> second) {
  const std::vector<double> x = centred_ranks(first);
  const std::vector<double> y = centred_ranks(second);
  double xy = 0;
  double xx = 0;
  double yy = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    xy += x[i] * y[i];
    xx += x[i] * x[i];
    yy += y[i] * y[i];
  }
  if (xx == 0 || yy == 0) return {};
  const double rho = std::clamp(xy / std::sqrt(xx * yy), -1.0, 1.0);
  // At either end Fisher's transform would claim certainty from any number of pairs.
  if (x.size() <= 3 || std::abs(rho) == 1) return {.value = rho};
  const double margin = z_95 * std::sqrt((1 + rho * rho / 2) / static_cast<double>(x.size() - 3));
  return {rho, std::tanh(std::atanh(rho) - margin), std::tanh(std::atanh(rho) + margin)};
}

}  // namespace tracemill
