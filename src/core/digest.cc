#include "tracemill/core/digest.h"

#include <xxhash.h>

#include <array>
#include <bit>

namespace tracemill {

static_assert(std::endian::native == std::endian::little, "combine() hashes integers as bytes");

Digest digest_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

Digest digest_of(std::initializer_list<std::string_view> parts) {
  Digest whole;
  for (const std::string_view part : parts) whole = combine(whole, digest_of(part));
  return whole;
}

Digest combine(const Digest& first, const Digest& second) {
  const std::array words{first.high, first.low, second.high, second.low};
  return digest_of(std::string_view(reinterpret_cast<const char*>(words.data()), sizeof words));
}

}  // namespace tracemill
