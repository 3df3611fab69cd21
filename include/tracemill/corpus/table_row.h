#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tracemill {

// One row of CSV (RFC 4180) or TSV.
struct TableRow {
  enum class Status : std::uint8_t {
    ok,
    incomplete,  // More text could change it.
    open_quote,  // A quoted cell does not end where a cell can.
  };

  Status status = Status::ok;
  std::vector<std::string> cells;  // Line breaks in them are LF.
  std::size_t bytes = 0;           // With its line break.

  // Parses the row that begins `text`; `is_last` says that the file ends where `text` does.
  void parse(std::string_view text, char separator, bool is_last);
};

}  // namespace tracemill
