#pragma once

#include <chrono>

namespace tracemill {

// Seconds on a clock that never steps back. Code that decides by time takes it as an argument,
// so that tests can choose it.
inline double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace tracemill
