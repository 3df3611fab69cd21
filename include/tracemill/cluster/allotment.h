#pragma once

#include <span>
#include <string>
#include <vector>

#include "tracemill/models/pool.h"
#include "tracemill/recipe/model_spec.h"

namespace tracemill {

// How many of `ranks` get work: no more than can each have a request at every model.
std::size_t working_ranks(std::span<const ModelSpec> models, std::size_t ranks);

// Each working rank's part of a model. `hosts` is by rank, and has the idle ranks too, since their
// nodes have servers.
std::vector<Allotment> allot(const ModelSpec& spec, std::span<const std::string> hosts,
                             std::size_t working);

}  // namespace tracemill
