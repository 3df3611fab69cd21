#pragma once

#include "tracemill/reduce/selection.h"

namespace tracemill {

// For each row of the store, whether it is held out. Questions that are alike share a side, as do
// those evolved from one row. The sides do not depend on which traces are kept.
std::vector<bool> validation_rows(const Selection& selection, double share, std::uint64_t seed);

}  // namespace tracemill
