#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <random>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

namespace spillway::test {

// Bytes at which signedness, padding and escaping go wrong.
inline constexpr std::string_view kAwkwardBytes("\0\1a\x7F\x80\xFE\xFF", 7);

// Seeded test data. While one is alive, every failure shows its seed. To try other data, set
// SPILLWAY_TEST_SEED.
class Random {
 public:
  static std::uint64_t ChosenSeed() {
    const char* const setting = std::getenv("SPILLWAY_TEST_SEED");
    return setting != nullptr ? std::stoull(setting) : 1;
  }

  Random() : Random(ChosenSeed()) {}
  explicit Random(std::uint64_t seed)
      : engine_(seed), trace_(__FILE__, __LINE__, "SPILLWAY_TEST_SEED=" + std::to_string(seed)) {}

  using result_type = std::uint64_t;
  static constexpr result_type min() { return std::mt19937_64::min(); }
  static constexpr result_type max() { return std::mt19937_64::max(); }
  result_type operator()() { return engine_(); }

  std::size_t Below(std::size_t limit) { return engine_() % limit; }
  bool OneIn(std::size_t count) { return Below(count) == 0; }

  // From `least` to `most`, with each order of magnitude as likely as any other.
  std::size_t Size(std::size_t least, std::size_t most) {
    const std::size_t range = most - least + 1;
    return least + Below(range >> Below(std::bit_width(range)));
  }

  template <class T>
  T Pick(std::initializer_list<T> choices) {
    return std::data(choices)[Below(choices.size())];
  }

  std::string Text(std::size_t bytes, std::string_view alphabet = kAwkwardBytes) {
    std::string text(bytes, '\0');
    for (char& byte : text) byte = alphabet[Below(alphabet.size())];
    return text;
  }

  std::string TextUpTo(std::size_t max_bytes, std::string_view alphabet = kAwkwardBytes) {
    return Text(Below(max_bytes + 1), alphabet);
  }

  std::string Bytes(std::size_t count) {
    std::string bytes(count, '\0');
    for (char& byte : bytes) byte = static_cast<char>(engine_());
    return bytes;
  }

 private:
  std::mt19937_64 engine_;
  ::testing::ScopedTrace trace_;
};

}  // namespace spillway::test
