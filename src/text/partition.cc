#include "tracemill/text/partition.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "breaks.h"

namespace tracemill {
namespace {

// Sizes are in bytes, which weigh a Han character as three letters: close to what each says.
constexpr std::uint32_t min_sentence = 16;
constexpr std::uint32_t min_step = 60;
constexpr std::uint32_t max_step = 720;
constexpr std::uint32_t split_step = 480;  // The most that the parts of a long step average.

// The breaks from `weakest` up, less those that would leave a piece under `min_size`. A short piece
// joins the neighbour that it is less divided from, or else the one that follows.
std::vector<Break> merge_short(std::span<const Break> breaks, BreakKind weakest,
                               std::uint32_t min_size, std::uint32_t begin, std::uint32_t end) {
  std::vector<Break> kept;
  for (const Break& next : breaks) {
    if (next.kind < weakest || end - next.offset < min_size) continue;
    if (next.offset - (kept.empty() ? begin : kept.back().offset) >= min_size) {
      kept.push_back(next);
    } else if (!kept.empty() && next.kind > kept.back().kind) {
      kept.back() = next;
    }
  }
  return kept;
}

// The breaks that make `pieces` of about one size, or all if there are too few. A strong break wins
// over a weak one that is a little nearer.
std::vector<Break> choose_evenly(std::vector<Break> breaks, std::size_t pieces, std::uint32_t begin,
                                 std::uint32_t end) {
  constexpr double slack_per_kind = 0.08;
  if (breaks.size() < pieces) return breaks;
  std::vector<Break> chosen;
  std::size_t first = 0;
  for (; pieces > 1; --pieces) {
    const double ideal = static_cast<double>(end - begin) / static_cast<double>(pieces);
    std::size_t best = first;
    double least_cost = std::numeric_limits<double>::infinity();
    for (std::size_t i = first; i + pieces - 1 <= breaks.size(); ++i) {
      const double excess = (breaks[i].offset - begin) / ideal - 1;
      const double cost = std::abs(excess) - slack_per_kind * static_cast<int>(breaks[i].kind);
      if (cost < least_cost) {
        least_cost = cost;
        best = i;
      }
      if (excess > 0.5) break;
    }
    chosen.push_back(breaks[best]);
    begin = breaks[best].offset;
    first = best + 1;
  }
  return chosen;
}

std::vector<Break> split_long(std::span<const Break> steps, std::span<const Break> all,
                              std::uint32_t size) {
  std::vector<Break> result;
  for (std::size_t i = 0; i <= steps.size(); ++i) {
    const std::uint32_t begin = i > 0 ? steps[i - 1].offset : 0;
    const std::uint32_t end = i < steps.size() ? steps[i].offset : size;
    if (end - begin > max_step) {
      const std::span inside(std::ranges::upper_bound(all, begin, {}, &Break::offset),
                             std::ranges::lower_bound(all, end, {}, &Break::offset));
      const auto cuts =
          choose_evenly(merge_short(inside, BreakKind::sentence, min_step, begin, end),
                        (end - begin - 1) / split_step + 1, begin, end);
      result.insert(result.end(), cuts.begin(), cuts.end());
    }
    if (i < steps.size()) result.push_back(steps[i]);
  }
  return result;
}

std::vector<std::uint32_t> ends_of(std::vector<Break> breaks, std::size_t max_pieces,
                                   std::uint32_t size) {
  std::vector<std::uint32_t> ends;
  for (const Break& each : choose_evenly(std::move(breaks), max_pieces, 0, size)) {
    ends.push_back(each.offset);
  }
  if (size > 0) ends.push_back(size);
  return ends;
}

}  // namespace

std::vector<std::uint32_t> step_partition(std::string_view reasoning, std::size_t max_steps) {
  const auto size = static_cast<std::uint32_t>(reasoning.size());
  const std::vector<Break> all = find_breaks(reasoning);
  const std::vector<Break> steps = merge_short(all, BreakKind::item, min_step, 0, size);
  return ends_of(split_long(steps, all, size), max_steps, size);
}

std::vector<std::uint32_t> sentence_partition(std::string_view reasoning, std::size_t max_pieces) {
  const auto size = static_cast<std::uint32_t>(reasoning.size());
  const std::vector<Break> all = find_breaks(reasoning);
  return ends_of(merge_short(all, BreakKind::sentence, min_sentence, 0, size), max_pieces, size);
}

}  // namespace tracemill
