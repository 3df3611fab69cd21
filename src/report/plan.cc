#include "tracemill/report/plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "pilot.h"
#include "plan_hours.h"
#include "tracemill/core/error.h"
#include "tracemill/reduce/outputs.h"
#include "tracemill/reduce/reduce.h"
#include "tracemill/report/replay.h"
#include "tracemill/store/access.h"

namespace tracemill {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t fewest_queries = 2;
constexpr std::size_t few_queries = 30;
constexpr std::uint64_t most_gpus = 1'000'000;

void check(const PlanSpec& spec, const Recipe& recipe) {
  std::vector<std::string_view> names;
  names.reserve(recipe.models.size());
  for (const ModelSpec& model : recipe.models) names.push_back(model.name);
  const auto check_names = [&](std::string_view option, const auto& by_model) {
    for (const auto& [name, value] : by_model) {
      if (std::ranges::count(names, name) > 0) continue;
      throw bad_input("--{} names `{}`, but the run's models are {}", option, name,
                      fmt::join(names, ", "));
    }
  };
  check_names("price", spec.prices);
  check_names("replica-gpus", spec.replica_gpus);
  if (!spec.gpus && (spec.gpu_price || !spec.replica_gpus.empty())) {
    throw bad_input("--replica-gpus and --gpu-price need --gpus");
  }
  if (spec.gpus > most_gpus) throw bad_input("--gpus must be at most {}", most_gpus);
}

// What these drop depends on the size of the corpus, so a pilot's losses do not scale.
void lift_size_dependent_filters(CorpusFilter& filter, Plan& plan) {
  std::vector<std::string_view> lifted;
  if (filter.near_duplicates) lifted.emplace_back("near_duplicates");
  if (!filter.quota.field.empty()) lifted.emplace_back("quota");
  if (filter.max_total) lifted.emplace_back("max_total");
  if (lifted.empty()) return;
  filter.near_duplicates.reset();
  filter.quota = {};
  filter.max_total.reset();
  plan.notes.push_back(fmt::format("The yield is before {}, whose losses grow with the corpus.",
                                   fmt::join(lifted, " and ")));
}

// Leaves out the database's own logs and options, whose size does not follow the corpus's.
double bytes_on_disk(const fs::path& run_directory) {
  std::vector<fs::path> files{run_directory / outputs::dataset, run_directory / outputs::scores};
  std::error_code ignored;  // A running job adds and removes files.
  for (fs::recursive_directory_iterator file(store_folder(run_directory), ignored);
       file != fs::end(file); file.increment(ignored)) {
    const fs::path kind = file->path().extension();
    const bool is_data = kind == ".sst" || kind == ".blob" || kind == ".log";
    if (is_data && file.depth() <= 1) files.push_back(file->path());
  }
  double bytes = 0;
  for (const fs::path& file : files) {
    const std::uintmax_t size = fs::file_size(file, ignored);
    if (!ignored) bytes += static_cast<double>(size);
  }
  return bytes;
}

// What each sampled family spent.
class Ledger {
 public:
  Ledger(const Replay& replay, std::span<const Family> sample, double population)
      : population_(population) {
    for (const Family& family : sample) {
      SpendingByModel& spent = spent_.emplace_back();
      for (const Row& row : family.rows) add_spending(replay.calls_of(row), 1, spent);
    }
  }

  Forecast total(const std::function<double(const std::string&, const Spending&)>& figure) const {
    std::vector<double> sample;
    for (const SpendingByModel& family : spent_) {
      double& sum = sample.emplace_back();
      for (const auto& [model, spending] : family) sum += figure(model, spending);
    }
    return forecast_total(sample, population_);
  }

  Forecast total(const std::string& model, double Spending::* field) const {
    return total([&](const std::string& name, const Spending& spending) {
      return name == model ? spending.*field : 0;
    });
  }

 private:
  double population_;
  std::vector<SpendingByModel> spent_;
};

void plan_needed_effort(const Store& store, const Recipe& recipe, std::span<const Family> sample,
                        Plan& plan) {
  if (recipe.effort == Effort::needed || recipe.evolves_only()) return;
  const CorpusFilter& filter = recipe.filter.corpus;
  if (!filter.percentiles.empty() || filter.min_pass_rate || filter.max_pass_rate) {
    plan.notes.emplace_back(
        "`effort: needed` is no option here: percentiles and pass rates need every score.");
    return;
  }
  Recipe thrifty = recipe;
  thrifty.effort = Effort::needed;
  const Ledger ledger(Replay(store, thrifty), sample, static_cast<double>(plan.rows));
  for (Plan::Load& load : plan.loads) {
    load.needed_prompt_tokens = ledger.total(load.model, &Spending::prompt_tokens).value;
    load.needed_output_tokens = ledger.total(load.model, &Spending::output_tokens).value;
  }
}

void plan_tokens(const Store& store, const Recipe& recipe, std::span<const Family> sample,
                 const PlanSpec& spec, Plan& plan) {
  const Ledger ledger(Replay(store, stored_recipe(store, {})), sample,
                      static_cast<double>(plan.rows));
  for (const ModelSpec& model : recipe.models) {
    plan.loads.push_back({model.name, ledger.total(model.name, &Spending::calls),
                          ledger.total(model.name, &Spending::prompt_tokens),
                          ledger.total(model.name, &Spending::output_tokens)});
  }
  if (!spec.prices.empty()) {
    plan.token_cost = ledger.total([&](const std::string& model, const Spending& spent) {
      const Price price = spec.prices.contains(model) ? spec.prices.at(model) : Price();
      return (spent.prompt_tokens * price.prompt + spent.output_tokens * price.output) / 1e6;
    });
  }
  plan_needed_effort(store, recipe, sample, plan);
}

// A family's share of its places varies no more than a yes or no with the same mean.
void plan_yield(const Recipe& recipe, const Pilot& pilot, Plan& plan) {
  const auto forecast = [&](std::uint64_t filled, std::uint64_t places) {
    const auto each = static_cast<double>(places);
    return forecast_count(static_cast<double>(filled) / each, static_cast<double>(pilot.families),
                          static_cast<double>(plan.rows))
        .times(each);
  };
  const std::uint64_t evolved = recipe.evolve ? recipe.evolve->most_descendants() : 0;
  const std::uint64_t traced = evolved + (!recipe.evolve || recipe.evolve->trace_originals);
  const std::uint64_t keep = std::min<std::uint64_t>(recipe.filter.keep, pilot.most_traces);
  if (recipe.evolve) plan.evolved = forecast(pilot.funnel.evolved_by_status[0], evolved);
  if (recipe.evolves_only()) return;
  plan.queries_kept = forecast(pilot.funnel.queries_kept, traced);
  plan.traces_kept = forecast(pilot.funnel.kept, traced * keep);
}

// The interval is that of the traces' length.
void plan_disk(const Pilot& pilot, const fs::path& run_directory, Plan& plan) {
  std::vector<double> characters;
  for (const Family& family : pilot.sample) {
    double& sum = characters.emplace_back();
    for (const Row& row : family.rows) {
      ++sum;
      for (const Trace& trace : row.outcome->traces) sum += trace.characters;
    }
  }
  const auto population = static_cast<double>(plan.rows);
  const Forecast text = forecast_total(characters, population);
  const double bytes = bytes_on_disk(run_directory) / static_cast<double>(pilot.families);
  plan.disk_bytes = text.times(bytes * population / text.value);
}

void note_doubts(const Pilot& pilot, const Attempt& attempt, const PlanSpec& spec, Plan& plan) {
  const auto note = [&](bool applies, std::string text) {
    if (applies) plan.notes.push_back(std::move(text));
  };
  const bool extrapolates = plan.rows > plan.pilot_rows;
  note(plan.simulated, "The pilot is simulated, so nothing here describes a real model.");
  note(extrapolates && pilot.is_first_rows,
       "The pilot is the corpus's first rows, which may not be like the rest. The intervals hold "
       "for a random sample: run with --sample.");
  note(!spec.queries && attempt.corpus_is_estimate,
       "The corpus was not read to its end, so its size is estimated from the bytes read, and "
       "repeats further on are not yet known. The intervals leave that out.");
  note(pilot.funnel.unfinished > 0,
       "The pilot is unfinished, and its quickest queries ended first, so tokens may be too low.");
  note(extrapolates && plan.pilot_rows < few_queries,
       fmt::format("With under {} queries, the intervals themselves are rough.", few_queries));
  note(extrapolates && pilot.queries > pilot.families,
       "A larger pool eliminates more evolved questions as similar, so expect somewhat fewer.");
  note(pilot.errors > 0,
       fmt::format("{} calls ended in an error, so tokens and yield are too low.", pilot.errors));
}

}  // namespace

Plan make_plan(const Store& store, Recipe recipe, const Attempt& attempt, const PlanSpec& spec,
               const fs::path& run_directory) {
  check(spec, recipe);
  Plan plan;
  lift_size_dependent_filters(recipe.filter.corpus, plan);
  const Pilot pilot = read_pilot(Selection(store, recipe));
  if (pilot.families < fewest_queries) {
    throw bad_input(
        "a plan needs a pilot of at least {} finished queries, and this has {}; try "
        "`tracemill run --sample 100`",
        fewest_queries, pilot.families);
  }
  if (spec.queries && *spec.queries < pilot.families) {
    throw bad_input("--queries {} is fewer than the pilot's {}", *spec.queries, pilot.families);
  }
  plan.pilot_rows = pilot.families;
  plan.rows = spec.queries.value_or(std::max(attempt.corpus_queries, plan.pilot_rows));
  plan.queries = static_cast<double>(pilot.queries) * static_cast<double>(plan.rows) /
                 static_cast<double>(pilot.families);
  plan.simulated = pilot.funnel.simulated;
  note_doubts(pilot, attempt, spec, plan);

  plan_yield(recipe, pilot, plan);
  plan_disk(pilot, run_directory, plan);
  plan_tokens(store, recipe, pilot.sample, spec, plan);
  plan_hours(attempt, spec, plan);
  return plan;
}

}  // namespace tracemill
