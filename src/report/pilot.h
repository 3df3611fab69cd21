#pragma once

#include "tracemill/reduce/selection.h"

namespace tracemill {

// A corpus row and the questions evolved from it: what one more row of the corpus brings.
struct Family {
  std::vector<Row> rows;  // Those that are finished.
};

struct Pilot {
  Funnel funnel;
  std::vector<Family> sample;  // Drawn at random, if there are many.
  std::uint64_t families = 0;
  std::uint64_t queries = 0;  // Of all families, and also those that a model then set aside.
  std::uint64_t errors = 0;
  std::uint64_t most_traces = 1;  // Of one query.
  bool is_first_rows = true;
};

Pilot read_pilot(const Selection& selection);

}  // namespace tracemill
