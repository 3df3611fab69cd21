#include "percentiles.h"

#include <bit>
#include <cmath>
#include <map>
#include <numeric>

namespace tracemill {
namespace {

constexpr int bin_bits = 20;

// Rises with the value. A bin is about 0.4% wide.
std::size_t bin_of(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);  // Makes -0 into 0.
  return (value < 0 ? ~bits : bits | 1ULL << 63) >> (64 - bin_bits);
}

// Finds the bin that holds a percentile, and then its place among that bin's values.
class Search {
 public:
  void count(double value) { ++bins_[bin_of(value)]; }

  // A percentile between two scores passes the same traces as the one on its passing side.
  void aim(const Bound& bound) {
    const std::uint64_t total = std::accumulate(bins_.begin(), bins_.end(), std::uint64_t{0});
    if (total == 0) return;
    const double place = bound.limit * static_cast<double>(total - 1) / 100;
    rank_ = static_cast<std::uint64_t>(bound.is_minimum ? std::ceil(place) : std::floor(place));
    while (rank_ >= bins_[bin_]) rank_ -= bins_[bin_++];
  }

  void collect(double value) {
    if (bin_of(value) == bin_) ++values_[value];
  }

  double result() const {
    std::uint64_t seen = 0;
    for (const auto& [value, count] : values_) {
      seen += count;
      if (seen > rank_) return value;
    }
    return not_scored;
  }

 private:
  std::vector<std::uint64_t> bins_ = std::vector<std::uint64_t>(1 << bin_bits);
  std::size_t bin_ = 0;
  std::uint64_t rank_ = 0;  // Within that bin.
  std::map<double, std::uint64_t> values_;
};

}  // namespace

std::vector<Bound> resolve_percentiles(std::vector<Bound> bounds, const Scoring& scoring,
                                       const TraceSource& traces) {
  if (bounds.empty()) return bounds;
  std::vector<Search> searches(bounds.size());
  const auto pass = [&](void (Search::*take)(double)) {
    traces([&](const Trace& trace) {
      if (trace.status != TraceStatus::ok) return;
      for (std::size_t i = 0; i < bounds.size(); ++i) {
        const double value = scoring.value(bounds[i].score, trace);
        if (!std::isnan(value)) (searches[i].*take)(value);
      }
    });
  };
  pass(&Search::count);
  for (std::size_t i = 0; i < bounds.size(); ++i) searches[i].aim(bounds[i]);
  pass(&Search::collect);
  for (std::size_t i = 0; i < bounds.size(); ++i) bounds[i].limit = searches[i].result();
  return bounds;
}

}  // namespace tracemill
