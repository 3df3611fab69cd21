#pragma once

#include "tracemill/cluster/messages.h"

namespace tracemill {

// From here on, SIGUSR1 asks for Halt::drain, and SIGTERM, SIGINT and SIGHUP for Halt::now.
void catch_signals();

// The most that any signal so far has asked for.
Halt signalled();

}  // namespace tracemill
