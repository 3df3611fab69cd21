#pragma once

#include <cstddef>
#include <span>

#include "tracemill/core/request.h"

namespace tracemill {

// With its 95% interval. NaN where the data give none.
struct Estimate {
  double value = not_scored;
  double low = not_scored;
  double high = not_scored;
};

struct Share {
  std::size_t count = 0;
  std::size_t of = 0;

  void add(bool counts) {
    count += counts;
    ++of;
  }
};

// By Wilson's score interval.
Estimate estimate(const Share& share);

// Of two independent shares. The interval carries both Wilson intervals through the mean, so unlike
// a bootstrap's it keeps a width at 0 and at 1.
Estimate harmonic_mean(const Share& first, const Share& second);

// Spearman's, with ties at their mean rank. The interval is Bonett and Wright's.
Estimate rank_correlation(std::span<const double> first, std::span<const double> second);

}  // namespace tracemill
