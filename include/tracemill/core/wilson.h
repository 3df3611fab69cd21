#pragma once

#include <algorithm>
#include <cmath>

namespace tracemill {

inline constexpr double z_95 = 1.959963984540054;

// A bound of Wilson's score interval: the true share from which `count` of `of` would lie `z`
// standard errors below.
inline double wilson_bound(double count, double of, double z) {
  const double spread = z * std::sqrt(count * (of - count) / of + z * z / 4);
  return std::clamp((count + z * z / 2 + spread) / (of + z * z), 0.0, 1.0);
}

}  // namespace tracemill
