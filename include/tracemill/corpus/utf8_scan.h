#pragma once

#include <string_view>

namespace tracemill {

// Gives the answer of is_utf8(), 16 bytes at a time. Every byte of a corpus passes through it, and
// a character at a time the check would cost more than parsing does.
bool scan_utf8(std::string_view text);

}  // namespace tracemill
