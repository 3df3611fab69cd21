#pragma once

#include <unistd.h>

#include <array>
#include <string>

namespace tracemill {

inline constexpr int host_bytes = 256;  // With the closing zero.

inline std::string this_host() {
  std::array<char, host_bytes> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace tracemill
