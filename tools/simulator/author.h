#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_set>

#include "simulator/prose.h"
#include "simulator/request.h"

namespace tracemill::sim {

enum class Subject : std::uint8_t { scripted, trace, reward, rating, schema };

// What a model says, before any dialect.
struct Reply {
  std::string reasoning;
  std::string content;
  std::string finish = "stop";
  Subject subject = Subject::scripted;
  json::value value;             // The reward, rating or instance; for a trace, whether it loops.
  std::optional<Marker> marker;  // Of the trace that this is, or is about.
};

// Decides what every pool replies.
class Author {
 public:
  explicit Author(const Scenario& scenario);

  // The script's first rule for this request, if any, which this counts as used once.
  const Rule* take_rule(const PoolSpec& pool, const Request& request);

  // Fits within the request's max_tokens.
  Reply reply(const PoolSpec& pool, const Request& request);

 private:
  Reply compose(const PoolSpec& pool, const Request& request, Random random) const;
  Reply trace(const Request& request, Random& random) const;

  TraceSpec traces_;
  std::vector<Rule> script_;
  std::optional<Random> whim_;  // Only when not repeatable, as is `given_`.
  std::unordered_set<std::uint64_t> given_;
};

}  // namespace tracemill::sim
