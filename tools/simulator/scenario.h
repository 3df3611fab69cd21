#pragma once

#include <boost/json/value.hpp>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tracemill/core/enum_names.h"

// Each member is a key of the scenario file; docs/simulator.md gives their meanings.
namespace tracemill::sim {

namespace json = boost::json;

enum class Kind : std::uint8_t { chat, reasoner, reward };
BOOST_DESCRIBE_ENUM(Kind, chat, reasoner, reward)

using Faults = std::map<std::string, double>;  // A request's chance of each.

struct ReplicaSpec {
  double speed = 1;
  std::uint16_t port = 0;
};

struct PoolSpec {
  std::string model = "model";
  Kind kind = Kind::chat;
  std::vector<ReplicaSpec> replicas{1};
  std::size_t slots = 64;
  std::size_t context = 32768;
  double gpus = 1;
  double step_ms = 20;
  double sequence_ms = 0.25;
  double prefill_ms = 0.1;
  std::size_t cache_tokens = 262144;
  bool metrics = true;
  std::optional<std::size_t> queue_limit;
  std::string api_key;
  std::string reasoning = "reasoning";
  std::size_t tokens_per_event = 8;
  bool squash = false;
  double loading_s = 0;
  Faults faults;  // Once parsed, it includes the scenario's own.
};

struct TraceSpec {
  double median_tokens = 600;
  double spread = 0.5;
  double loop_share = 0;
  double truncated_share = 0;
};

struct Rule {
  std::string model;
  std::string match;
  std::optional<std::size_t> times;
  std::string content;
  std::string reasoning;
  std::string finish = "stop";
  std::optional<unsigned> status;
  json::value body;
};

struct Scenario {
  double speedup = 100;
  std::vector<PoolSpec> pools{
      {.model = "reasoner", .kind = Kind::reasoner, .replicas = std::vector<ReplicaSpec>(2)},
      {.model = "judge"},
      {.model = "expert-a"},
      {.model = "expert-b"},
      {.model = "expert-c"},
      {.model = "reward", .kind = Kind::reward}};
  TraceSpec traces;
  Faults faults;
  bool repeatable = true;
  bool ledger = true;
  std::vector<Rule> script;
};

// Throws an Error that names the key at fault.
Scenario parse_scenario(std::string_view text);

}  // namespace tracemill::sim
