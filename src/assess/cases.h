#pragma once

#include <optional>

#include "samples.h"
#include "tracemill/assess/calibration.h"

namespace tracemill {

// `none` is a trace as it was kept, which shows how often the judges cry wolf.
enum class Plant : std::uint8_t { none, number, negation, other_answer };
BOOST_DESCRIBE_ENUM(Plant, none, number, negation, other_answer)

// A trace of which the truth is known, and what the models made of it.
struct Case {
  std::string name;
  Sample sample;
  std::optional<std::size_t> first_error;  // From 1, and 0 for none.
  bool counts_retracted = false;           // The label marks an error even if it is taken back.
  double rating = not_scored;
  std::optional<Plant> plant;
  Trace trace;
};

// A trace of a run, without its text.
struct StoredTrace {
  Position position = 0;
  Digest subject;
  std::string id;
  Trace trace;

  Digest ticket() const { return combine(subject, trace.reply); }
  bool is_judged() const { return trace.scored[Stage::steps] == ScoreStatus::ok; }
};

// With the judge's steps, or else with those of the rule.
Sample sample_of(const Store& store, const StoredTrace& stored);

// Also as a spreadsheet may spell it: "3.0" or "3,00". Nothing if it is out of range.
std::optional<int> whole_number(std::string word, int lowest, std::size_t highest);

// From a file in the layout of ProcessBench, Mr-Ben, BIG-Bench Mistake or ROSCOE.
std::vector<Case> labelled_cases(const CalibrationSpec& spec, std::uint32_t seed);

// From the kept traces of a run.
std::vector<Case> planted_cases(const std::filesystem::path& run_directory, std::uint64_t count);

// From a filled-in sheet, each with the trace that the run has stored.
std::vector<Case> reviewed_cases(const CalibrationSpec& spec, const Store& store);

}  // namespace tracemill
