#pragma once

#include <ostream>

#include "simulator/scenario.h"

namespace tracemill::sim {

// Listens on loopback for every replica, writes their URLs to `out` as one line of JSON, and
// serves until SIGTERM or SIGINT.
void serve(const Scenario& scenario, std::ostream& out);

}  // namespace tracemill::sim
