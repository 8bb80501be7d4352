#include <algorithm>
#include <array>
#include <cstdint>
#include <random>

#include <spillway/keyed_hash.h>

#include "hash.h"

namespace spillway {

// A seed alone is only added to xxHash's public secret. That leaves enough known about the sum to
// make long keys collide under many seeds.
std::size_t KeyedHash::operator()(std::string_view text) const {
  static const auto secret = [] {
    std::random_device device;
    std::array<std::uint64_t, XXH3_SECRET_DEFAULT_SIZE / sizeof(std::uint64_t)> words{};
    std::ranges::generate(words, std::mt19937_64(std::uint64_t{device()} << 32 | device()));
    return words;
  }();
  return XXH3_64bits_withSecret(text.data(), text.size(), secret.data(), sizeof secret);
}

}  // namespace spillway
