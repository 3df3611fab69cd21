#include <fmt/core.h>

#include <algorithm>
#include <boost/describe/class.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value_from.hpp>
#include <cmath>

#include "tracemill/report/plan.h"

namespace tracemill {

BOOST_DESCRIBE_STRUCT(Forecast, (), (value, low, high))
BOOST_DESCRIBE_STRUCT(Plan::Load, (),
                      (model, calls, prompt_tokens, output_tokens, needed_prompt_tokens,
                       needed_output_tokens))
BOOST_DESCRIBE_STRUCT(Plan::Share, (), (model, replicas, gpus, hours, was_full))
BOOST_DESCRIBE_STRUCT(Plan, (),
                      (pilot_rows, rows, queries, simulated, evolved, queries_kept, traces_kept,
                       disk_bytes, loads, token_cost, hours, bottleneck, split, split_hours,
                       gpu_cost, notes))

namespace {

using Table = std::vector<std::vector<std::string>>;

// Three digits, since no pilot knows more: "0.0312", "48.1k", "2.3G".
std::string rounded(double value) {
  std::string_view prefixes = " kMGTP";
  for (; value >= 999.5 && prefixes.size() > 1; prefixes.remove_prefix(1)) value /= 1000;
  return fmt::format("{:.3g}{}", value, prefixes.starts_with(' ') ? "" : prefixes.substr(0, 1));
}

std::string with_range(const Forecast& forecast, std::string_view unit = "") {
  const std::string low = rounded(forecast.low);
  const std::string high = rounded(forecast.high);
  const std::string value = rounded(forecast.value).append(unit);
  return low == high ? value : fmt::format("{} ({}{} to {}{})", value, low, unit, high, unit);
}

std::string saving(std::optional<double> needed, double full) {
  return needed && full > 0 ? fmt::format("{:.0f}%", std::abs(100 * (1 - *needed / full))) : "-";
}

std::string aligned(const Table& table) {
  std::vector<std::size_t> widths;
  for (const auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += fmt::format("  {:<{}}", row[i], i + 1 < row.size() ? widths[i] + 1 : 1);
    }
    text += '\n';
  }
  return text;
}

std::string totals_text(const Plan& plan) {
  Table table;
  const auto add = [&](const char* label, const std::optional<Forecast>& forecast) {
    if (forecast) table.push_back({label, with_range(*forecast)});
  };
  add("questions evolved", plan.evolved);
  add("queries with a kept trace", plan.queries_kept);
  add("traces kept", plan.traces_kept);
  table.push_back({"disk", with_range(plan.disk_bytes, "B")});
  if (plan.hours && plan.bottleneck) {
    table.push_back({"hours on the pilot's servers",
                     fmt::format("{}, set by {}", with_range(*plan.hours), *plan.bottleneck)});
  } else if (plan.hours) {
    table.push_back({"hours on the pilot's servers", "at most " + rounded(plan.hours->high)});
  }
  add("cost of the priced models", plan.token_cost);
  return aligned(table);
}

std::string loads_text(const Plan& plan) {
  Table table{{"model", "calls", "prompt tokens", "output tokens"}};
  Table savings{{"model", "prompt tokens", "output tokens"}};
  for (const Plan::Load& load : plan.loads) {
    table.push_back({load.model, rounded(load.calls.value), with_range(load.prompt_tokens),
                     with_range(load.output_tokens)});
    if (!load.needed_prompt_tokens) continue;
    savings.push_back({load.model, saving(load.needed_prompt_tokens, load.prompt_tokens.value),
                       saving(load.needed_output_tokens, load.output_tokens.value)});
  }
  if (savings.size() == 1) return aligned(table);
  return aligned(table) +
         "\n`effort: needed` gives the same dataset, but no other filter later. It would save:\n" +
         aligned(savings);
}

std::string split_text(const Plan& plan) {
  if (plan.split.empty()) return "";
  Table table{{"model", "replicas", "GPUs", "hours of work", "capacity"}};
  std::uint64_t gpus = 0;
  for (const Plan::Share& share : plan.split) {
    table.push_back({share.model, std::to_string(share.replicas), std::to_string(share.gpus),
                     with_range(share.hours), share.was_full ? "measured" : "guessed"});
    gpus += share.gpus;
  }
  return fmt::format(
      "\nSplit like this, {} GPUs take {} hours{}:\n{}", gpus, with_range(*plan.split_hours),
      plan.gpu_cost ? " and cost " + with_range(*plan.gpu_cost) : "", aligned(table));
}

}  // namespace

std::string to_text(const Plan& plan) {
  std::string text =
      fmt::format("For {} usable rows, going by a pilot of {}:\n{}\n{}{}", plan.rows,
                  plan.pilot_rows, totals_text(plan), loads_text(plan), split_text(plan));
  if (!plan.notes.empty()) text += '\n';
  for (const std::string& note : plan.notes) text += fmt::format("- {}\n", note);
  return text;
}

std::string to_json(const Plan& plan) {
  return boost::json::serialize(boost::json::value_from(plan)) + '\n';
}

}  // namespace tracemill
