#pragma once

#include "tracemill/assess/panel.h"
#include "tracemill/recipe/recipe.h"

namespace tracemill {

struct RatingSpec {
  std::filesystem::path file;
  std::string field;  // What the experts see. Empty for `messages`, or else the whole row.
  std::string encoding = "utf-8";
  std::optional<std::uint64_t> limit;
  std::vector<std::string> overrides;
  std::filesystem::path out;
};

// The quorum alone, on every row of a dataset.
class Rating {
 public:
  Rating(RatingSpec spec, Panel panel) : spec_(std::move(spec)), panel_(std::move(panel)) {}

  // Writes the corpus and the prompts of a run into its directory, and returns its recipe. Keys go
  // into this process's environment, which the recipe names.
  Recipe prepare(const std::filesystem::path& run_directory) const;

  // After the run: writes ratings.jsonl and cleaned.jsonl, and returns a summary.
  std::string conclude(const std::filesystem::path& run_directory) const;

 private:
  RatingSpec spec_;
  Panel panel_;
};

}  // namespace tracemill
