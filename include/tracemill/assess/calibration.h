#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tracemill/recipe/recipe.h"

namespace tracemill {

struct CalibrationSpec {
  std::filesystem::path source;  // A recipe, or the directory of a run.
  std::filesystem::path labels;  // Without any, errors are planted in the run's kept traces.
  std::string encoding = "utf-8";
  std::optional<std::uint64_t> sample;
  std::vector<std::string> overrides;
  std::filesystem::path out;
};

// Compares the review sheet `labels` with the scores that its run has stored, and so calls no
// model. Writes the findings, and returns them as text.
std::string calibrate_by_review(const CalibrationSpec& spec);

struct Case;

// A recipe's judges, put to traces of which the truth is known.
class Calibration {
 public:
  explicit Calibration(CalibrationSpec spec);
  ~Calibration();

  // Writes the corpus of a run into its directory, and returns its recipe.
  Recipe prepare(const std::filesystem::path& run_directory);

  // After the run: writes the findings, and returns them as text.
  std::string conclude(const std::filesystem::path& run_directory);

 private:
  CalibrationSpec spec_;
  Recipe recipe_;
  std::vector<Case> cases_;
};

}  // namespace tracemill
