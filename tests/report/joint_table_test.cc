#include "tracemill/report/joint_table.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace tracemill {
namespace {

using Point = JointTable::Point;
using Totals = std::array<std::int64_t, 3>;

const std::vector<std::size_t> stops{4, 2, 5};

Point point_at(std::size_t index) {
  return {static_cast<std::uint8_t>(index / 10), static_cast<std::uint8_t>(index / 5 % 2),
          static_cast<std::uint8_t>(index % 5)};
}

bool passes(const Point& trace, const Point& setting) {
  return std::ranges::equal(trace, setting, std::greater_equal());
}

Totals read_off(const JointTable& table, const Point& setting) {
  Totals totals{};
  for (std::size_t index = 0; const auto& [passing, kept, queries] : table.cells()) {
    if (!passes(point_at(index++), setting)) continue;
    totals = {totals[0] + passing, totals[1] + kept, totals[2] + queries};
  }
  return totals;
}

Totals count(const std::vector<std::vector<Point>>& queries, std::int64_t keep,
             const Point& setting) {
  Totals totals{};
  for (const std::vector<Point>& traces : queries) {
    const auto passing = std::ranges::count_if(traces, [&](auto t) { return passes(t, setting); });
    totals = {totals[0] + passing, totals[1] + std::min(passing, keep), totals[2] + (passing > 0)};
  }
  return totals;
}

TEST(JointTable, EqualsADirectCountAtEverySetting) {
  std::mt19937 random(1);
  std::vector<std::vector<Point>> queries(150);
  for (std::vector<Point>& traces : queries) {
    traces.resize(random() % 13);
    for (Point& trace : traces) trace = point_at(random() % 40);
  }
  for (const int keep : {1, 2, 5, 12, 100}) {
    JointTable table(stops, keep);
    for (const std::vector<Point>& traces : queries) table.add_query(traces);
    ASSERT_EQ(table.cells().size(), 40);
    for (std::size_t setting = 0; setting < 40; ++setting) {
      ASSERT_EQ(read_off(table, point_at(setting)), count(queries, keep, point_at(setting)))
          << "keep " << keep << " at " << setting;
    }
  }
}

TEST(JointTable, HasOneCellWithoutSliders) {
  JointTable table({}, 2);
  table.add_query(std::vector<Point>(3));
  EXPECT_EQ(read_off(table, {}), (Totals{3, 2, 1}));
}

}  // namespace
}  // namespace tracemill
