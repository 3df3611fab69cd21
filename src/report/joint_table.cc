#include "tracemill/report/joint_table.h"

#include <algorithm>
#include <numeric>

namespace tracemill {
namespace {

using Point = JointTable::Point;
using Cells = std::vector<std::int32_t>;

// The table cut down to the stops at which one query's counts change.
class QueryGrid {
 public:
  QueryGrid(std::span<const Point> traces, std::size_t sliders) : axes_(sliders) {
    for (std::size_t slider = 0; slider < sliders; ++slider) {
      Axis& axis = axes_[slider];
      for (const Point& trace : traces) axis.stops.push_back(trace[slider]);
      std::ranges::sort(axis.stops);
      axis.stops.erase(std::ranges::unique(axis.stops).begin(), axis.stops.end());
      axis.stride = size_;
      size_ *= axis.stops.size();
    }
  }

  // How many traces pass at each setting.
  Cells count(std::span<const Point> traces) const {
    Cells cells(size_);
    for (const Point& trace : traces) ++cells[index_of(trace)];
    for (const Axis& axis : axes_) {
      for (std::size_t block = 0; block < size_; block += axis.extent()) {
        for (std::size_t i = block + axis.extent() - axis.stride; i-- > block;) {
          cells[i] += cells[i + axis.stride];
        }
      }
    }
    return cells;
  }

  // Undoes the summing of count(), after capping each count.
  Cells differences(Cells cells, std::int32_t cap) const {
    for (std::int32_t& cell : cells) cell = std::min(cell, cap);
    for (const Axis& axis : axes_) {
      for (std::size_t block = 0; block < size_; block += axis.extent()) {
        for (std::size_t i = block; i < block + axis.extent() - axis.stride; ++i) {
          cells[i] -= cells[i + axis.stride];
        }
      }
    }
    return cells;
  }

  Point point_at(std::size_t index) const {
    Point point{};
    for (std::size_t slider = 0; const Axis& axis : axes_) {
      point[slider++] = axis.stops[index / axis.stride % axis.stops.size()];
    }
    return point;
  }

 private:
  struct Axis {
    std::vector<std::uint8_t> stops;
    std::size_t stride = 1;

    std::size_t extent() const { return stride * stops.size(); }
  };

  std::size_t index_of(const Point& point) const {
    std::size_t index = 0;
    for (std::size_t slider = 0; const Axis& axis : axes_) {
      index += axis.stride * (std::ranges::find(axis.stops, point[slider++]) - axis.stops.begin());
    }
    return index;
  }

  std::vector<Axis> axes_;
  std::size_t size_ = 1;
};

}  // namespace

JointTable::JointTable(std::vector<std::size_t> stops, std::size_t keep)
    : stops_(std::move(stops)),
      keep_(keep),
      cells_(std::accumulate(stops_.begin(), stops_.end(), std::size_t{1}, std::multiplies())) {}

JointTable::Counts& JointTable::cell(const Point& point) {
  std::size_t index = 0;
  for (std::size_t i = 0; i < stops_.size(); ++i) index = index * stops_[i] + point[i];
  return cells_.at(index);
}

void JointTable::add_query(std::span<const Point> traces) {
  if (traces.empty()) return;
  for (const Point& trace : traces) ++cell(trace).passing;
  const QueryGrid grid(traces, stops_.size());
  const Cells passing = grid.count(traces);
  const Cells queries = grid.differences(passing, 1);
  const auto keep = static_cast<std::int32_t>(std::min(keep_, traces.size()));
  const Cells kept = keep == 1 ? queries : grid.differences(passing, keep);
  for (std::size_t index = 0; index < kept.size(); ++index) {
    if (kept[index] == 0 && queries[index] == 0) continue;
    Counts& counts = cell(grid.point_at(index));
    counts.kept += kept[index];
    counts.queries += queries[index];
  }
}

}  // namespace tracemill
