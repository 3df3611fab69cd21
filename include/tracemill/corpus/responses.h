#pragma once

#include <boost/json/fwd.hpp>
#include <vector>

#include "tracemill/core/query.h"

namespace tracemill {

// One for each item of a list, and otherwise one. `reasoning` is null, or has the same shape.
std::vector<SuppliedResponse> responses_in(const boost::json::value& content,
                                           const boost::json::value& reasoning);

// `steps` is a list, or text with a step a line. Without `content`, the last step is the answer.
SuppliedResponse response_from_steps(const boost::json::value& steps,
                                     const boost::json::value& content);

}  // namespace tracemill
