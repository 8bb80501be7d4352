#include <array>
#include <bit>
#include <cmath>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include <gtest/gtest.h>
#include <spillway/detail/encoding.h>
#include <spillway/types.h>

#include "support/random.h"

namespace {

struct Visit {
  std::string page;
  int hour = 0;
  SPILLWAY_FIELDS(page, hour)
  auto operator<=>(const Visit&) const = default;
};

struct Point {
  int x = 0;
  int y = 0;
  auto operator<=>(const Point&) const = default;
};

enum class Level : std::int8_t { kLow = -1, kNormal, kHigh };

}  // namespace

template <>
inline constexpr auto spillway::kFields<Point> = std::tuple{&Point::x, &Point::y};

namespace spillway::detail {
namespace {

static_assert(FixedBytes<Nothing>() == 0);
static_assert(FixedBytes<std::pair<Point, Descending<double>>>() == 16);
static_assert(FixedBytes<Visit>() == kVariableBytes);
static_assert(!Encodable<std::vector<int*>>);
static_assert(Encodable<std::unordered_map<int, int>>);
static_assert(!EncodableKey<std::unordered_map<int, int>>);

template <Form kForm = kKeyForm, class T>
std::string Encoded(const T& value) {
  // No spare room, so that the sanitizer sees a write past the promised size.
  std::vector<char> bytes(EncodedBytes<kForm>(value));
  EXPECT_TRUE(Encode<kForm>(bytes.data(), value) == bytes.data() + bytes.size());
  return {bytes.begin(), bytes.end()};
}

template <Form kForm, class T>
bool RoundTrips(const T& value) {
  const std::string bytes = Encoded<kForm>(value);
  Decoded<T, kForm> decoded(bytes);
  return *decoded == value && decoded.rest().empty();
}

// Values must survive both forms, and their keys must compare as they do.
template <class T>
void ExpectFaithful(const std::vector<T>& values) {
  std::vector<std::string> keys;
  keys.reserve(values.size());
  for (const T& value : values) {
    keys.push_back(Encoded(value));
    ASSERT_TRUE(RoundTrips<kKeyForm>(value) && RoundTrips<kValueForm>(value))
        << testing::PrintToString(keys.back());
  }
  for (std::size_t a = 0; a < keys.size(); ++a) {
    for (std::size_t b = 0; b < keys.size(); ++b) {
      ASSERT_TRUE((keys[a] <=> keys[b]) == (values[a] <=> values[b]))
          << testing::PrintToString(keys[a]) << " and " << testing::PrintToString(keys[b]);
    }
  }
}

class Encoding : public testing::Test {
 protected:
  template <class Make>
  static void ExpectFaithfulSamples(const Make& make) {
    std::vector<decltype(make())> values(150);
    for (auto& value : values) value = make();
    ExpectFaithful(values);
  }

  template <class T>
  void ExpectFaithfulIntegers() {
    std::vector<T> values = {std::numeric_limits<T>::min(), std::numeric_limits<T>::max(), 0};
    for (int shift = 0; shift < 64; ++shift) {
      values.push_back(static_cast<T>(random_() >> shift));
      values.push_back(static_cast<T>(~(random_() >> shift)));
    }
    ExpectFaithful(values);
  }

  template <class T>
  void ExpectFaithfulFloats() {
    using Limits = std::numeric_limits<T>;
    std::vector<T> values = {0};
    for (const T edge : {Limits::denorm_min(), Limits::min(), Limits::max(), Limits::infinity()}) {
      values.push_back(edge);
      values.push_back(-edge);
    }
    while (values.size() < 150) {
      const T value = std::bit_cast<T>(static_cast<BitsOf<T>>(random_()));
      if (!std::isnan(value)) values.push_back(value);
    }
    ExpectFaithful(values);
  }

  // Both come from few values, so that later fields often decide.
  int SmallInt() { return static_cast<int>(random_.Below(5)) - 2; }
  std::string ShortText() { return random_.TextUpTo(3); }

  std::vector<std::string> ShortTexts() {
    std::vector<std::string> texts(random_.Below(4));
    for (std::string& text : texts) text = random_.TextUpTo(1);
    return texts;
  }

  std::optional<std::string> MaybeText() {
    return random_.Below(3) == 0 ? std::nullopt : std::optional(ShortText());
  }

  test::Random random_;
};

TEST_F(Encoding, KeepsIntegersOfEveryWidth) {
  ExpectFaithfulIntegers<std::int8_t>();
  ExpectFaithfulIntegers<std::uint8_t>();
  ExpectFaithfulIntegers<std::int16_t>();
  ExpectFaithfulIntegers<std::uint32_t>();
  ExpectFaithfulIntegers<std::int64_t>();
  ExpectFaithfulIntegers<std::uint64_t>();
}

TEST_F(Encoding, KeepsBooleansAndEnumerations) {
  ExpectFaithful<bool>({false, true});
  ExpectFaithful<Level>({Level::kLow, Level::kNormal, Level::kHigh});
}

TEST_F(Encoding, KeepsFloats) {
  ExpectFaithfulFloats<float>();
  ExpectFaithfulFloats<double>();
}

TEST_F(Encoding, PutsNegativeZeroJustBeforeZero) {
  EXPECT_LT(Encoded(-std::numeric_limits<double>::denorm_min()), Encoded(-0.0));
  EXPECT_LT(Encoded(-0.0), Encoded(0.0));
  EXPECT_TRUE(std::signbit(*DecodedKey<double>(Encoded(-0.0))));
}

TEST_F(Encoding, MakesAllNansOneKeyThatSortsLast) {
  const std::string nan = Encoded(std::nan(""));
  EXPECT_EQ(Encoded(-std::nan("7")), nan);
  EXPECT_LT(Encoded(std::numeric_limits<double>::infinity()), nan);
  EXPECT_TRUE(std::isnan(*DecodedKey<double>(nan)));
}

TEST_F(Encoding, LeavesALoneStringAsItIs) {
  const std::string text = random_.Text(100);
  EXPECT_EQ(Encoded(text), text);
  ExpectFaithfulSamples([&] { return ShortText(); });
}

TEST_F(Encoding, KeepsStringsWithZeroBytesInTuples) {
  ExpectFaithfulSamples([&] { return std::pair{ShortText(), ShortText()}; });
  ExpectFaithfulSamples([&] { return std::tuple{SmallInt(), ShortText(), SmallInt()}; });
}

TEST_F(Encoding, KeepsUnescapedViewsAlive) {
  using Views = std::tuple<std::string_view, std::string_view, std::string_view>;
  const std::string text = random_.Text(100) + '\0';
  EXPECT_TRUE(RoundTrips<kKeyForm>(Views{text, test::kAwkwardBytes, text}));
  EXPECT_EQ(Encoded(Views{text, "", text}), Encoded(Owned<Views>{text, "", text}));
}

TEST_F(Encoding, KeepsSequences) {
  ExpectFaithfulSamples([&] { return std::pair{ShortTexts(), SmallInt()}; });
  ExpectFaithfulSamples([&] { return std::array{SmallInt(), SmallInt()}; });
}

TEST_F(Encoding, KeepsMapsAndSets) {
  ExpectFaithfulSamples([&] {
    std::map<std::string, std::set<int>> map;
    for (const std::string& text : ShortTexts()) map[text].insert(SmallInt());
    return map;
  });
}

TEST_F(Encoding, PutsEmptyOptionalsFirst) {
  ExpectFaithfulSamples([&] { return std::pair{MaybeText(), MaybeText()}; });
}

TEST_F(Encoding, OrdersStructsByTheirListedFields) {
  ExpectFaithfulSamples([&] { return Visit{ShortText(), SmallInt()}; });
  ExpectFaithfulSamples([&] { return Point{SmallInt(), SmallInt()}; });
}

TEST_F(Encoding, GivesNothingNoBytes) {
  EXPECT_EQ(Encoded(Nothing()), "");
  EXPECT_EQ(Encoded(std::pair{Nothing(), 7}), Encoded(7));
}

TEST_F(Encoding, ReversesDescendingValuesOfEveryShape) {
  EXPECT_LT(Encoded(Descending<int>(2)), Encoded(Descending<int>(1)));
  ExpectFaithfulSamples([&] { return Descending<double>(SmallInt()); });
  ExpectFaithfulSamples([&] { return Descending<std::string>(ShortText()); });
  ExpectFaithfulSamples([&] { return Descending<std::vector<std::string>>(ShortTexts()); });
  ExpectFaithfulSamples([&] { return Descending<std::optional<std::string>>(MaybeText()); });
}

TEST_F(Encoding, ReversesOnlyTheDescendingFields) {
  using Mixed = std::pair<Descending<std::string>, int>;
  ExpectFaithfulSamples([&] { return Mixed{ShortText(), SmallInt()}; });
  ExpectFaithfulSamples([&] { return Descending<Mixed>(Mixed{ShortText(), SmallInt()}); });
}

}  // namespace
}  // namespace spillway::detail
