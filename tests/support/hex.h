#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "tracemill/core/digest.h"

namespace tracemill {

inline std::string hex(std::string_view bytes) {
  std::string digits;
  for (const unsigned char byte : bytes) digits += fmt::format("{:02x}", byte);
  return digits;
}

inline std::string hex(const Digest& digest) {
  return fmt::format("{:016x}{:016x}", digest.high, digest.low);
}

}  // namespace tracemill
