#pragma once

#include "tracemill/cluster/messages.h"
#include "tracemill/store/store.h"

namespace tracemill {

struct FinishedQuery {
  Position family = 0;
  std::uint32_t kept = 0;
};

struct Picked {
  Batch batch;
  std::vector<FinishedQuery> passed;  // Those that an earlier run finished.
  Position end = 0;                   // Where to go on.
};

// Tells the queries that need work from those that are finished.
class Picker {
 public:
  Picker(const Store& store, const Recipe& recipe, const Digest& method);

  // Up to `count` queries in [begin, end) that need work, with their stored replies. It stops early
  // to keep the call short and the batch small.
  Picked pick(Position begin, Position end, std::size_t count) const;

  std::uint32_t kept_in(const Outcome& outcome) const;

  // None if the next run has calls to repeat.
  std::optional<Receipt> receipt_for(const Outcome& outcome) const;

 private:
  const Store& store_;
  Digest method_;
  Rule rule_;
  Digest rule_digest_;
};

}  // namespace tracemill
