#include "tracemill/reduce/funnel.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

namespace tracemill {
namespace {

std::string line(std::string_view label, std::uint64_t count, std::string_view note = "") {
  return fmt::format("{:<38}{:>10}{}{}\n", label, count, note.empty() ? "" : "  ", note);
}

std::string unscored_statuses(const Funnel& funnel) {
  std::vector<std::string> parts;
  for (std::size_t index = 1; index < funnel.traces_by_status.size(); ++index) {
    const auto status = static_cast<TraceStatus>(index);
    if (funnel.traces_by_status[index] == 0 || status == TraceStatus::skipped) continue;
    parts.push_back(fmt::format("{} {}", funnel.traces_by_status[index], name_of(status)));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string coverage(const Funnel& funnel) {
  if (funnel.is_whole && funnel.unfinished == 0) return "";
  return fmt::format("The run is unfinished: this covers {} of the {} queries {}.\n",
                     funnel.finished(), funnel.finished() + funnel.unfinished,
                     funnel.is_whole ? "in the corpus" : "read so far, and the corpus has more");
}

std::string rows_text(const Funnel& funnel) {
  const auto& evolved = funnel.evolved_by_status;
  const std::uint64_t candidates = std::reduce(evolved.begin(), evolved.end());
  std::string of_corpus = line("rows read", funnel.rows - candidates);
  std::string of_team = candidates > 0 ? line("questions evolved", candidates) : "";
  for (std::size_t status = 1; status < evolved.size(); ++status) {
    const std::string_view name = names_of<QueryStatus>[status];
    const std::uint64_t set_aside = funnel.rows_by_status[status] - evolved[status];
    if (set_aside > 0) of_corpus += line(fmt::format("  set aside as {}", name), set_aside);
    if (evolved[status] > 0) of_team += line(fmt::format("  dropped as {}", name), evolved[status]);
  }
  if (candidates > 0)
    of_team += line("  accepted", evolved[0], funnel.unfinished > 0 ? "" : "in evolved.jsonl");
  return of_corpus + of_team +
         (funnel.unfinished > 0 ? line("  unfinished", funnel.unfinished) : "");
}

std::string traces_text(const Funnel& funnel) {
  const std::uint64_t queries = funnel.finished() - funnel.untraced;
  std::string text = line("queries", queries, funnel.untraced > 0 ? "without the originals" : "");
  text += line("traces", funnel.traces);
  for (const auto& [reason, traces, note] : funnel.dropped) {
    text += line("  dropped by " + reason, traces,
                 reason == "status" ? unscored_statuses(funnel) : note);
  }
  return text + line("kept", funnel.kept,
                     fmt::format("from {} of {} queries", funnel.queries_kept, queries));
}

}  // namespace

std::string to_text(const Funnel& funnel) {
  std::string text = rows_text(funnel);
  if (!funnel.evolves_only) text += traces_text(funnel);
  text += coverage(funnel);
  if (funnel.simulated) text += "This run is simulated: no real model wrote or scored it.\n";
  return text;
}

}  // namespace tracemill
