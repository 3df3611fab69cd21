#pragma once

#include <cstddef>
#include <string_view>

// A token is up to four ASCII characters, or one character of any other script.
namespace tracemill::sim {

// Removes up to `count` tokens from the front of `text`, and returns them.
inline std::string_view take_tokens(std::string_view& text, std::size_t count) {
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(text[at]); };
  std::size_t end = 0;
  for (; count > 0 && end < text.size(); --count) {
    const std::size_t start = end++;
    const bool ascii = byte(start) < 0x80;
    while (end < text.size() && end < start + 4 && (ascii ? byte(end) < 0x80 : byte(end) >> 6 == 2))
      ++end;
  }
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(end);
  return taken;
}

inline std::size_t count_tokens(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); ++count) take_tokens(text, 1);
  return count;
}

}  // namespace tracemill::sim
