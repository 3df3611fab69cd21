#include "tracemill/cluster/goal.h"

#include <algorithm>
#include <cmath>

namespace tracemill {

void Goal::begin(Position position, std::uint32_t parts) {
  unsettled_.emplace(position, Tally{parts});
  ++under_way_;
}

void Goal::finish(Position position, std::uint32_t kept) {
  Tally& tally = unsettled_.at(position);
  tally.kept += kept;
  if (--tally.parts > 0) return;
  --under_way_;
  ++finished_;
  kept_ += tally.kept;
  while (!end_ && !unsettled_.empty() && unsettled_.begin()->second.parts == 0) {
    settled_kept_ += unsettled_.begin()->second.kept;
    if (settled_kept_ >= wanted_) end_ = unsettled_.begin()->first + 1;
    unsettled_.erase(unsettled_.begin());
  }
}

std::uint64_t Goal::room() const {
  if (kept_ >= wanted_) return 0;
  // Starts from the best case, so that it buys too little rather than too much.
  constexpr std::uint64_t imagined_successes = 4;
  const double yield = static_cast<double>(kept_ + imagined_successes * keep_) /
                       static_cast<double>(finished_ + imagined_successes);
  const auto needed =
      static_cast<std::uint64_t>(std::ceil(static_cast<double>(wanted_ - kept_) / yield));
  return needed - std::min(needed, under_way_);
}

}  // namespace tracemill
