#pragma once

#include <functional>
#include <vector>

#include "tracemill/core/rule.h"

namespace tracemill {

// Visits every trace of a run, alike on each call.
using TraceSource = std::function<void(const std::function<void(const Trace&)>&)>;

// Turns each limit from a percentile into a score, exactly, in two passes and without holding the
// scores. The percentile is taken over all traces that have the score.
std::vector<Bound> resolve_percentiles(std::vector<Bound> bounds, const Scoring& scoring,
                                       const TraceSource& traces);

}  // namespace tracemill
