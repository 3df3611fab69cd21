#pragma once

#include <map>
#include <optional>

#include "tracemill/store/records.h"

namespace tracemill {

// --until-kept. The run ends at the first row by which enough traces are kept, counting in corpus
// order, so that the result does not depend on which query finished first. A row's count
// includes the questions evolved from it.
class Goal {
 public:
  Goal(std::uint64_t traces, std::uint64_t keep) : wanted_(traces), keep_(keep) {}

  // When a row finishes, every earlier one must have begun. It takes a finish() for each part.
  void begin(Position position, std::uint32_t parts = 1);
  void add_parts(Position position, std::uint32_t parts) { unsettled_.at(position).parts += parts; }
  void finish(Position position, std::uint32_t kept);

  // How many more rows are likely to be needed, beside those under way.
  std::uint64_t room() const;

  // The number of rows that reach the goal, once that is known.
  std::optional<Position> end() const { return end_; }

 private:
  struct Tally {
    std::uint32_t parts = 0;  // Unfinished.
    std::uint64_t kept = 0;
  };

  std::uint64_t wanted_;
  std::uint64_t keep_;  // The most that one row can give.
  std::map<Position, Tally> unsettled_;
  std::uint64_t settled_kept_ = 0;
  std::uint64_t under_way_ = 0;
  std::uint64_t finished_ = 0;
  std::uint64_t kept_ = 0;
  std::optional<Position> end_;
};

}  // namespace tracemill
