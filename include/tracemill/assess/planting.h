#pragma once

// Small edits that make a sound statement false, in English and Chinese.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tracemill {

// `lot` picks among the places. Nothing if the text has none.
std::optional<std::string> with_changed_number(std::string_view text, std::uint64_t lot);
std::optional<std::string> with_negation(std::string_view text, std::uint64_t lot);

}  // namespace tracemill
