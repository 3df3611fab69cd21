#pragma once

#include <compare>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace tracemill {

// 128 bits of XXH3. The same on every build, since the store's keys are made of it.
struct Digest {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  auto operator<=>(const Digest&) const = default;
};

Digest digest_of(std::string_view bytes);

// Keeps the parts apart: {"ab", "c"} and {"a", "bc"} differ.
Digest digest_of(std::initializer_list<std::string_view> parts);

Digest combine(const Digest& first, const Digest& second);

}  // namespace tracemill
