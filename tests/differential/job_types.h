// The types that random jobs have. A kind of key draws one and finds its family, which must rise
// with the key. A kind of value encodes a number, and decodes a damaged value as -1.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <spillway/types.h>

#include "support/random.h"

namespace spillway::test {

// Close together or far apart, and around zero, a limit or anywhere.
template <class Integer>
struct IntegerKeys {
  using Type = Integer;
  using Owned = Integer;

  IntegerKeys(Random& random, std::size_t count)
      : spread(random.Pick<std::uint64_t>({count, 3 * count, 100 * count, UINT64_MAX})),
        least(random.Pick<std::uint64_t>({0, 0 - spread / 2, INT64_MAX - spread / 2, random()})) {}

  Owned Draw(Random& random) const {
    return static_cast<Integer>(random.OneIn(500) ? random() : least + random.Below(spread));
  }
  static Integer Family(Integer key) { return static_cast<Integer>(key >> 2); }

  std::uint64_t spread;
  std::uint64_t least;
};

struct RealKeys {
  using Type = double;
  using Owned = double;

  RealKeys(Random&, std::size_t) {}

  static double Draw(Random& random) {
    return std::ldexp(static_cast<double>(random.Below(2000)) - 1000,
                      random.Pick({-1060, -3, 0, 40, 1023}));
  }
  static double Family(double key) { return std::floor(key) + 0.0; }
};

// Short or long, and after a prefix that may be long. A few are larger than a ring or a block.
struct TextKeys {
  using Type = std::string_view;
  using Owned = std::string;

  TextKeys(Random& random, std::size_t)
      : prefix(random.OneIn(2) ? "" : random.Text(random.Size(0, 70))),
        most_bytes(random.Size(2, 40)) {}

  std::string Draw(Random& random) const {
    const std::size_t shared = random.OneIn(20) ? random.Below(prefix.size() + 1) : prefix.size();
    return prefix.substr(0, shared) + random.TextUpTo(random.OneIn(200) ? 1000 : most_bytes);
  }
  static std::string_view Family(std::string_view key) { return key.substr(0, 2); }

  std::string prefix;
  std::size_t most_bytes;
};

struct NestedKeys {
  using Owned = std::pair<Descending<std::string>, std::vector<std::optional<std::int16_t>>>;
  using Type = Owned;

  NestedKeys(Random&, std::size_t) {}

  static Owned Draw(Random& random) {
    Owned key(random.TextUpTo(3), {});
    while (!random.OneIn(3)) {
      key.second.push_back(random.Pick<std::optional<std::int16_t>>({{}, -256, -1, 0, 1, 255}));
    }
    return key;
  }
  static Descending<std::string> Family(const Owned& key) { return key.first; }
};

// Of a fixed size that no one number has.
struct PairKeys {
  using Owned = std::pair<std::int32_t, std::uint64_t>;
  using Type = Owned;

  PairKeys(Random&, std::size_t) {}

  static Owned Draw(Random& random) {
    return {static_cast<std::int32_t>(random.Below(40)) - 20, random() >> random.Below(64)};
  }
  static std::int32_t Family(const Owned& key) { return key.first; }
};

struct NoValues {
  using Type = Nothing;
  static Nothing Encode(std::int64_t) { return {}; }
  static std::int64_t Decode(Nothing) { return 0; }
};

struct NumberValues {
  using Type = std::int64_t;
  static std::int64_t Encode(std::int64_t number) { return number; }
  static std::int64_t Decode(std::int64_t value) { return value; }
};

struct WideValues {
  using Type = std::array<std::int64_t, 9>;
  static Type Encode(std::int64_t number) { return {number, 1, 2, 3, 4, 5, 6, 7, -number}; }
  static std::int64_t Decode(const Type& value) {
    return value == Encode(value[0]) ? value[0] : -1;
  }
};

// A number, padded to `kBytes` or else to a length that varies, at times past a block's.
template <std::size_t kBytes = 0>
struct TextValues {
  using Type = std::string_view;
  static constexpr std::size_t kFixedBytes = kBytes;

  static std::string Encode(std::int64_t number) {
    std::string text = std::to_string(number);
    const std::int64_t padding = number % 5003 == 7 ? 70'000 : number % 101 == 7 ? 300 : number % 9;
    text.resize(kBytes != 0 ? kBytes : text.size() + padding, '.');
    return text;
  }
  static std::int64_t Decode(std::string_view value) {
    const std::int64_t number = std::atoll(std::string(value.substr(0, 20)).c_str());
    return value == Encode(number) ? number : -1;
  }
};

}  // namespace spillway::test
