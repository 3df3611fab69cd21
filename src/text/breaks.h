#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace tracemill {

// What begins at a break, from the weakest division to the strongest.
enum class BreakKind : std::uint8_t {
  sentence,
  line,        // Within a paragraph or a list item.
  item,        // Also a line after a finished sentence, as some write their paragraphs.
  conclusion,  // A paragraph that carries on from the last: "So ...".
  paragraph,
  section,
};

struct Break {
  std::uint32_t offset;
  BreakKind kind;
};

// Every place where the text may be cut, in order, with more than white space on both sides of
// each. There is none inside code, display maths or a table, or after a heading or a lead-in.
std::vector<Break> find_breaks(std::string_view text);

}  // namespace tracemill
