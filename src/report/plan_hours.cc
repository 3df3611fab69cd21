#include "plan_hours.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tracemill/core/error.h"

namespace tracemill {
namespace {

constexpr double seconds_an_hour = 3600;
constexpr double short_pilot_s = 600;

// An attempt that found much of its work done was quicker than the whole corpus would be.
bool measured_the_pace(const Attempt& attempt) {
  return attempt.new_queries > 0 && std::ranges::all_of(attempt.models, [](const auto& model) {
           return model.second.reused * 10 <= model.second.answered;
         });
}

// The time for one replica to do the attempt's work. At best, every seat can be taken at no cost to
// any request. At worst, requests gain nothing from a batch, or the replicas never rested.
Forecast replica_seconds(const Traffic& traffic, const Attempt& attempt) {
  double seats = 0;
  double replicas = 0;
  for (const ReplicaState& replica : traffic.replicas) {
    if (replica.answered == 0) continue;
    seats += replica.limit;
    ++replicas;
  }
  if (seats == 0) return {};
  const double worst = std::min(traffic.request_seconds, replicas * attempt.seconds);
  const double best = std::min(traffic.request_seconds / (seats / replicas), worst);
  // Where only the bounds are known, their geometric mean is off by the smallest factor.
  return {was_full(traffic, attempt) ? best : std::sqrt(best * worst), best, worst};
}

void plan_split(const Attempt& attempt, const PlanSpec& spec, double scale, Plan& plan) {
  std::vector<Demand> demands;
  for (const auto& [model, traffic] : attempt.models) {
    const auto given = spec.replica_gpus.find(model);
    const std::uint64_t gpus =
        given != spec.replica_gpus.end() ? given->second : !spec.prices.contains(model);
    if (gpus == 0) continue;
    const Forecast hours = replica_seconds(traffic, attempt).times(scale);
    demands.push_back({hours.value, gpus});
    plan.split.push_back({.model = model, .hours = hours, .was_full = was_full(traffic, attempt)});
  }
  const std::vector<std::uint64_t> replicas = split_gpus(demands, *spec.gpus);
  Forecast hours;
  double gpus = 0;
  for (std::size_t i = 0; i < demands.size(); ++i) {
    Plan::Share& share = plan.split[i];
    share.replicas = replicas[i];
    share.gpus = replicas[i] * demands[i].replica_gpus;
    share.hours = share.hours.times(1 / static_cast<double>(replicas[i]));
    hours = {std::max(hours.value, share.hours.value), std::max(hours.low, share.hours.low),
             std::max(hours.high, share.hours.high)};
    gpus += static_cast<double>(share.gpus);
  }
  plan.split_hours = hours;
  if (spec.gpu_price) plan.gpu_cost = hours.times(gpus * *spec.gpu_price);
  if (!std::ranges::all_of(plan.split, &Plan::Share::was_full)) {
    plan.notes.emplace_back(
        "The capacity of a model that the pilot never filled is a guess, and its range spans what "
        "the pilot allows. Pilot the split before you book it.");
  }
  if (demands.size() < attempt.models.size()) {
    plan.notes.emplace_back("The split's hours assume that the hosted models keep up.");
  }
}

}  // namespace

std::vector<std::uint64_t> split_gpus(std::span<const Demand> demands, std::uint64_t gpus) {
  std::uint64_t used = 0;
  for (const Demand& demand : demands) used += demand.replica_gpus;
  if (used > gpus) {
    throw bad_input("--gpus {} is too few: one replica of each model takes {}", gpus, used);
  }
  std::vector<std::uint64_t> replicas(demands.size(), 1);
  const auto hours = [&](std::size_t i) {
    return demands[i].replica_hours / static_cast<double>(replicas[i]);
  };
  while (!demands.empty()) {
    std::size_t slowest = 0;
    for (std::size_t i = 1; i < demands.size(); ++i) {
      if (hours(i) > hours(slowest)) slowest = i;
    }
    used += demands[slowest].replica_gpus;
    if (used > gpus) break;
    ++replicas[slowest];
  }
  return replicas;
}

void plan_hours(const Attempt& attempt, const PlanSpec& spec, Plan& plan) {
  if (!measured_the_pace(attempt)) {
    plan.notes.emplace_back(
        "There are no hours and no split, because the last attempt took much of its work from the "
        "store and so did not measure the pace. Run a larger --sample, and plan again.");
    return;
  }
  const double scale = plan.queries / static_cast<double>(attempt.new_queries) / seconds_an_hour;
  const double at_pilot_pace = attempt.seconds * scale;
  plan.bottleneck = bottleneck_of(attempt);

  // The slowest model was full for busy_seconds and did no more than all the work in that time.
  const double at_best =
      plan.bottleneck ? attempt.models.at(*plan.bottleneck).busy_seconds * scale : 0;
  const Plan::Load& heaviest =
      plan.bottleneck ? *std::ranges::find(plan.loads, *plan.bottleneck, &Plan::Load::model)
                      : *std::ranges::max_element(plan.loads, {}, [](const Plan::Load& load) {
                          return load.output_tokens.value;
                        });
  const Forecast& work =
      heaviest.output_tokens.value > 0 ? heaviest.output_tokens : heaviest.prompt_tokens;
  const Forecast spread = work.value > 0 ? work.times(1 / work.value) : Forecast{1, 1, 1};
  plan.hours = {at_pilot_pace, std::min(at_best, at_pilot_pace) * spread.low,
                at_pilot_pace * spread.high};

  if (!plan.bottleneck) {
    plan.notes.emplace_back(
        "The pilot never filled a server, so its pace says only how long the corpus takes at "
        "worst. A sample that keeps the servers busy for ten minutes gives a real figure.");
  } else if (attempt.seconds < short_pilot_s) {
    plan.notes.emplace_back(
        "The pilot ran for under ten minutes, so starting up and the last long traces weigh too "
        "much in its pace. Expect the lower part of the hours' range.");
  }
  if (spec.gpus) plan_split(attempt, spec, scale, plan);
}

}  // namespace tracemill
