// xxHash, inlined so that a hash of known length is a handful of instructions.
#pragma once

#include <cstdint>
#include <string_view>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace spillway::detail {

[[gnu::always_inline]] inline std::uint64_t Hash(std::string_view bytes, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace spillway::detail
