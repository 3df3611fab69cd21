#pragma once

#include "cases.h"
#include "tracemill/assess/statistics.h"

namespace tracemill {

struct Figure {
  std::string column;
  Estimate estimate;
  std::optional<std::size_t> count;  // For a share.
  std::size_t of = 0;
};

struct FigureRow {
  std::string name;
  std::vector<Figure> figures;
};

struct FigureTable {
  std::string name;
  std::string title;
  bool in_percent = true;
  std::vector<FigureRow> rows;
};

// Whether a call for it ended in an error, so that it says nothing about the judges.
bool is_left_out(const Case& one);

// The first step that the judge faults, from 1, or 0. Nothing if it gave no verdicts.
std::optional<std::size_t> first_error_found(const Case& one);

// Every table that the labels and the recipe's stages allow. `cases` has none that is left out.
std::vector<FigureTable> figures_of(const std::vector<Case>& cases, const Recipe& recipe);

}  // namespace tracemill
