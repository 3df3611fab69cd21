#pragma once

#include <span>
#include <string_view>

namespace tracemill {

// The candidate fewest edits away, ignoring ASCII case; the first of equals. Swapping two
// neighbours is one edit. Empty only if there are no candidates.
std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace tracemill
