#include "simulator/scenario.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/describe/class.hpp>
#include <boost/describe/members.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value_to.hpp>
#include <boost/mp11/algorithm.hpp>
#include <set>

#include "tracemill/core/error.h"

namespace tracemill::sim {

BOOST_DESCRIBE_STRUCT(ReplicaSpec, (), (speed, port))
BOOST_DESCRIBE_STRUCT(PoolSpec, (),
                      (model, kind, replicas, slots, context, gpus, step_ms, sequence_ms,
                       prefill_ms, cache_tokens, metrics, queue_limit, api_key, reasoning,
                       tokens_per_event, squash, loading_s, faults))
BOOST_DESCRIBE_STRUCT(TraceSpec, (), (median_tokens, spread, loop_share, truncated_share))
BOOST_DESCRIBE_STRUCT(Rule, (), (model, match, times, content, reasoning, finish, status, body))
BOOST_DESCRIBE_STRUCT(Scenario, (), (speedup, pools, traces, faults, repeatable, ledger, script))

namespace {

using Names = std::vector<std::string_view>;

void require(bool holds, std::string_view place, std::string_view complaint) {
  if (!holds) throw bad_input("{}: {}", place, complaint);
}

std::ptrdiff_t index_among(const Names& names, std::string_view name, std::string_view place) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return found - names.begin();
  throw bad_input("{}: '{}' is not one of {}", place, name, fmt::join(names, ", "));
}

template <class T>
void read(const json::value& from, T& to, const std::string& place) {
  if constexpr (boost::describe::has_describe_members<T>::value) {
    require(from.is_object(), place, "expected an object");
    using Members = boost::describe::describe_members<T, boost::describe::mod_public>;
    Names known;
    boost::mp11::mp_for_each<Members>([&](auto member) {
      known.emplace_back(member.name);
      if (const json::value* value = from.get_object().if_contains(member.name)) {
        read(*value, to.*member.pointer, place + "." + member.name);
      }
    });
    for (const auto& entry : from.get_object()) index_among(known, entry.key(), place);
  } else if constexpr (std::is_enum_v<T>) {
    std::string name;
    read(from, name, place);
    to = static_cast<T>(index_among({names_of<T>.begin(), names_of<T>.end()}, name, place));
  } else if constexpr (std::is_same_v<T, json::value>) {
    to = from;
  } else if constexpr (requires { to.has_value(); }) {
    read(from, to.emplace(), place);
  } else if constexpr (requires { to.emplace_back(); }) {
    require(from.is_array(), place, "expected a list");
    to.clear();
    for (const json::value& item : from.get_array()) {
      const std::string item_place = fmt::format("{}[{}]", place, to.size());
      read(item, to.emplace_back(), item_place);
    }
  } else {
    require(!from.is_number() || from.to_number<double>() >= 0, place, "cannot be negative");
    try {
      to = json::value_to<T>(from);
    } catch (const std::exception&) {
      throw bad_input("{}: cannot be {}", place, json::serialize(from));
    }
  }
}

void check(const Faults& faults, const std::string& place) {
  double sum = 0;
  for (const auto& [name, chance] : faults) {
    index_among({"408", "429", "500", "503", "reset", "cut", "error_event", "html", "hang"}, name,
                place);
    sum += chance;
    require(chance >= 0 && sum < 1 + 1e-9, place, "chances are from 0 and add up to at most 1");
  }
}

void check(const PoolSpec& pool, const std::string& place) {
  index_among({"reasoning", "reasoning_content", "inline", "tags"}, pool.reasoning,
              place + ".reasoning");
  check(pool.faults, place + ".faults");
  require(pool.slots > 0 && pool.step_ms > 0 && pool.tokens_per_event > 0, place,
          "slots, step_ms and tokens_per_event must be above 0");
  require(!pool.replicas.empty(), place, "needs a replica");
  for (const ReplicaSpec& each : pool.replicas) require(each.speed > 0, place, "a speed is 0");
}

}  // namespace

Scenario parse_scenario(std::string_view text) {
  boost::system::error_code error;
  const json::value root = json::parse(text, error);
  require(!error, "the scenario is not JSON", error.message());
  Scenario scenario;
  read(root, scenario, "scenario");
  require(scenario.speedup > 0, "scenario.speedup", "must be above 0");
  check(scenario.faults, "scenario.faults");
  std::set<std::string> models;
  for (PoolSpec& pool : scenario.pools) {
    const std::string place = fmt::format("scenario.pools[{}]", models.size());
    require(models.insert(pool.model).second, place, "another pool has this model");
    pool.faults.insert(scenario.faults.begin(), scenario.faults.end());
    check(pool, place);
  }
  for (const Rule& rule : scenario.script) {
    require(rule.status || rule.body.is_null(), "scenario.script", "a body needs a status");
    require(rule.model.empty() || models.contains(rule.model), "scenario.script",
            "no pool has the model " + rule.model);
  }
  return scenario;
}

}  // namespace tracemill::sim
