#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace tracemill {

// The byte offset at which each step ends. The offsets increase and the last is reasoning.size(),
// so the steps cover the reasoning exactly; there are none only for empty reasoning. No cut falls
// inside a character, and no step is blank unless the whole reasoning is.
//
// Steps are paragraphs and list items. Long ones are split at sentence ends and short ones merged,
// then all are merged evenly down to `max_steps` (0 counts as 1).
std::vector<std::uint32_t> step_partition(std::string_view reasoning, std::size_t max_steps);

// The same contract for sentences, among whose ends a model picks the steps'.
std::vector<std::uint32_t> sentence_partition(std::string_view reasoning, std::size_t max_pieces);

}  // namespace tracemill
