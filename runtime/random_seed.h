#pragma once

#include <cstdint>
#include <random>

namespace spillway::detail {

// One for the whole process. It keeps crafted keys from colliding.
inline std::uint64_t RandomSeed() {
  static const std::uint64_t seed = [] {
    std::random_device random;
    return std::uint64_t{random()} << 32 | random();
  }();
  return seed;
}

}  // namespace spillway::detail
