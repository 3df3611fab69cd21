#pragma once

#include <cstdlib>
#include <string_view>

namespace tracemill {

// Each target defines it.
void fuzz(std::string_view input);

inline void require(bool promise) {
  if (!promise) std::abort();
}

}  // namespace tracemill
