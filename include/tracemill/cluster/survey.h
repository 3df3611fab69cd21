#pragma once

#include <span>

#include "tracemill/cluster/messages.h"

namespace tracemill {

// How each working rank reaches each model.
struct Survey {
  std::vector<Accesses> ranks;
  std::map<std::string, Digest> identities;
  bool simulated = false;
  std::vector<std::string> notices;  // Of models that no server offers yet.
};

// Shares the endpoints out, and greets rank 0's. Throws bad input for a missing key.
Task<Survey> survey_models(const Recipe& recipe, std::span<const std::string> hosts, Http& http);

}  // namespace tracemill
