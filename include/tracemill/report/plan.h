#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tracemill/recipe/recipe.h"
#include "tracemill/report/attempt.h"
#include "tracemill/report/forecast.h"
#include "tracemill/store/store.h"

namespace tracemill {

struct Price {
  double prompt = 0;  // For a million tokens.
  double output = 0;
};

struct PlanSpec {
  std::optional<std::uint64_t> queries;  // In place of the corpus's usable rows.
  std::optional<std::uint64_t> gpus;
  std::map<std::string, std::uint64_t> replica_gpus;  // 1 if absent, or 0 if the model has a price.
  std::map<std::string, Price> prices;
  std::optional<double> gpu_price;  // For an hour.
};

// What the whole corpus would take and give, going by a pilot.
struct Plan {
  struct Load {
    std::string model;
    Forecast calls;
    Forecast prompt_tokens;
    Forecast output_tokens;
    std::optional<double> needed_prompt_tokens;  // Under `effort: needed`.
    std::optional<double> needed_output_tokens;
  };

  struct Share {
    std::string model;
    std::uint64_t replicas = 0;
    std::uint64_t gpus = 0;
    Forecast hours;
    bool was_full = false;  // In the pilot, so that its capacity was measured.
  };

  std::uint64_t pilot_rows = 0;
  std::uint64_t rows = 0;
  double queries = 0;  // With the evolved ones.
  bool simulated = false;

  std::optional<Forecast> evolved;       // Accepted questions.
  std::optional<Forecast> queries_kept;  // Neither, if the recipe only evolves.
  std::optional<Forecast> traces_kept;
  Forecast disk_bytes;
  std::vector<Load> loads;
  std::optional<Forecast> token_cost;

  std::optional<Forecast> hours;  // On the pilot's servers.
  std::optional<std::string> bottleneck;
  std::vector<Share> split;
  std::optional<Forecast> split_hours;
  std::optional<Forecast> gpu_cost;

  std::vector<std::string> notes;  // What this pilot cannot show.
};

// Throws bad input if the pilot is too small, or `spec` does not fit the recipe.
Plan make_plan(const Store& store, Recipe recipe, const Attempt& attempt, const PlanSpec& spec,
               const std::filesystem::path& run_directory);

std::string to_text(const Plan& plan);
std::string to_json(const Plan& plan);

struct Demand {
  double replica_hours = 0;
  std::uint64_t replica_gpus = 1;
};

// The fewest replicas of each model with which the slowest ends soonest. Throws bad input if
// `gpus` are too few for one of each.
std::vector<std::uint64_t> split_gpus(std::span<const Demand> demands, std::uint64_t gpus);

}  // namespace tracemill
