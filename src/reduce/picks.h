#pragma once

// Which traces each format takes.

#include "tracemill/reduce/export.h"

namespace tracemill {

// One row of an export, by sample numbers.
struct Pick {
  std::size_t sample = 0;
  std::optional<std::size_t> rejected;
};

// Throws bad input if the options do not suit the format, or the run lacks a stage that it needs.
void check_format(const ExportSpec& spec, const Recipe& recipe);

// Throws bad input if the choice depends on what `effort: needed` skipped.
std::vector<Pick> picks_of(const Decided& query, const Scoring& scoring, const ExportSpec& spec);

// From 0 up to 1, by the seed and the question alone, so the same wherever the row stands.
double draw(std::uint64_t seed, std::string_view purpose, const Digest& question);

}  // namespace tracemill
