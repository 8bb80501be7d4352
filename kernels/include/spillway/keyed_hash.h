#pragma once

#include <cstddef>
#include <string_view>

namespace spillway {

// A hash for tables of text that others wrote. It has a random secret for each process, so unlike
// with std::hash, nobody can prepare keys that collide.
struct KeyedHash {
  std::size_t operator()(std::string_view text) const;
};

}  // namespace spillway
