#include "pilot.h"

#include <algorithm>

#include "tracemill/core/reservoir.h"

namespace tracemill {

Pilot read_pilot(const Selection& selection) {
  constexpr std::size_t sampled_families = 2000;
  Pilot pilot;
  Reservoir<Row> reservoir(sampled_families);
  pilot.funnel = selection.for_each([&](const Decided& query) {
    const Row& row = query.row;
    if (row.entry.source_row > row.position) pilot.is_first_rows = false;
    if (!row.outcome) return;
    ++pilot.queries;
    const CallErrors errors = errors_in(*row.outcome);
    pilot.errors += errors.transient + errors.lasting;
    pilot.most_traces = std::max<std::uint64_t>(pilot.most_traces, query.traces.size());
    if (row.entry.lineage) return;
    ++pilot.families;
    reservoir.enter(row.entry.question, [&] { return row; });
  });

  std::map<Position, Family> families;
  for (const Row& row : reservoir.winners()) families[row.position].rows.push_back(row);
  selection.for_each([&](const Decided& query) {
    const std::optional<Lineage>& lineage = query.row.entry.lineage;
    if (!lineage || !query.row.outcome || !families.contains(lineage->source)) return;
    families[lineage->source].rows.push_back(query.row);
  });
  for (auto& [position, family] : families) pilot.sample.push_back(std::move(family));
  return pilot;
}

}  // namespace tracemill
