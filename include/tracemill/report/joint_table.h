#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace tracemill {

// How many traces and queries remain at every setting of some sliders, in space that depends on the
// sliders alone. A slider's stops go from loose to strict, so a trace is a point: the last stop of
// each slider that it passes.
//
// A count at a setting is the sum of the cells that are at or beyond it on every slider. For traces
// the cells are a histogram. A query counts once however many of its traces pass, so its cells are
// the terms of an inclusion-exclusion sum, and can be negative.
class JointTable {
 public:
  static constexpr std::size_t most_sliders = 8;
  using Point = std::array<std::uint8_t, most_sliders>;

  struct Counts {
    std::int64_t passing = 0;
    std::int64_t kept = 0;  // At most `keep` of each query.
    std::int64_t queries = 0;
  };

  JointTable(std::vector<std::size_t> stops, std::size_t keep);

  // The traces of one query that pass at the loosest setting.
  void add_query(std::span<const Point> traces);

  // The last slider's stop varies fastest.
  const std::vector<Counts>& cells() const { return cells_; }

 private:
  Counts& cell(const Point& point);

  std::vector<std::size_t> stops_;
  std::size_t keep_;
  std::vector<Counts> cells_;
};

}  // namespace tracemill
