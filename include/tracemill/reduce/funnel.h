#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "tracemill/core/outcome.h"
#include "tracemill/core/query.h"

namespace tracemill {

// Where the rows and traces of a run went.
struct Funnel {
  struct Drop {
    std::string reason;  // As in the column `dropped_by`.
    std::uint64_t traces = 0;
    std::string note;  // What the reason alone does not say, such as a percentile's value.
  };

  std::uint64_t rows = 0;
  std::array<std::uint64_t, names_of<QueryStatus>.size()> rows_by_status{};
  std::array<std::uint64_t, names_of<QueryStatus>.size()> evolved_by_status{};  // Among those.
  std::uint64_t untraced = 0;    // Finished rows that the recipe gives no traces.
  std::uint64_t unfinished = 0;  // Rows that are `ok` and have no current outcome.
  bool is_whole = false;         // No row of the corpus is still unread.

  std::uint64_t traces = 0;
  std::array<std::uint64_t, names_of<TraceStatus>.size()> traces_by_status{};
  std::vector<Drop> dropped;  // In the order that the filters apply.
  std::uint64_t kept = 0;
  std::uint64_t queries_kept = 0;  // Those with a kept trace.

  bool simulated = false;
  bool evolves_only = false;

  std::uint64_t finished() const { return rows_by_status[0] - unfinished; }
};

// Lines for a terminal or a log.
std::string to_text(const Funnel& funnel);

}  // namespace tracemill
