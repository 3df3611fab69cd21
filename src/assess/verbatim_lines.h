#pragma once

#include <optional>

#include "tracemill/corpus/text_input.h"

namespace tracemill {

// The rows of a JSON Lines file as they were written, for copying them unchanged.
class VerbatimLines {
 public:
  VerbatimLines(const std::string& path, const ReadOptions& options);

  // The line with its ending, if it is exactly one object. Numbers start at 1, and must not fall.
  std::optional<std::string_view> row_at(std::uint64_t line);

 private:
  std::string_view whole_line();

  TextInput input_;
  bool is_json_lines_;
};

}  // namespace tracemill
