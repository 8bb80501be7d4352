// Every kind of key and value, through a job and as text.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include <gtest/gtest.h>
#include <spillway/spillway.h>

#include "support/assertions.h"
#include "support/random.h"
#include "variations.h"

namespace spillway::test {
namespace {

using detail::HadoopHash;
using namespace std::string_literals;

enum class Colour : std::int8_t { kRed = -1, kGreen, kBlue };

struct Visit {
  std::string page;
  Descending<int> hour;
  SPILLWAY_FIELDS(page, hour)
  friend auto operator<=>(const Visit&, const Visit&) = default;
};

struct Point {
  std::int16_t x = 0;
  double y = 0;
  friend auto operator<=>(const Point&, const Point&) = default;
};

struct Money {
  int cents = 0;
  SPILLWAY_FIELDS(cents)
  void AppendText(ByteBuffer& out) const { out.Append(std::to_string(cents) + "c"); }
};

}  // namespace
}  // namespace spillway::test

template <>
inline constexpr auto spillway::kFields<spillway::test::Point> =
    std::tuple{&spillway::test::Point::x, &spillway::test::Point::y};

namespace spillway::test {
namespace {

struct Unlisted {
  int field;
};
static_assert(!detail::Encodable<Unlisted> && !detail::Encodable<std::vector<const char*>>);
static_assert(!detail::EncodableKey<std::unordered_map<int, int>>);

// Draws many pairs from these keys and values, and compares a job's order with the keys' own.
template <class K, class V>
void ExpectSorts(const std::vector<detail::Owned<K>>& keys, const std::vector<V>& values) {
  Random random;
  std::vector<std::pair<detail::Owned<K>, V>> input(500);
  for (auto& pair : input)
    pair = {keys[random.Below(keys.size())], values[random.Below(values.size())]};
  const auto sorted = Collect(Map<K, V>(), input, TinySizes(2));
  auto next = sorted.begin();
  ASSERT_EQ(sorted.size(), input.size());
  for (const auto& key : std::set(keys.begin(), keys.end())) {
    for (const auto& pair : input) {
      if (pair.first == key) {
        ASSERT_TRUE(*next++ == pair) << "at key " << ToText(key);
      }
    }
  }
}

TEST(Types, NumbersAndNothing) {
  using Range = std::numeric_limits<std::int64_t>;
  ExpectSorts<bool, float>({true, false}, {1.5F, -1e30F});
  ExpectSorts<std::int64_t, Nothing>({Range::min(), -1, 0, 256, Range::max()}, {{}});
  ExpectSorts<double, bool>({-INFINITY, -2.5, -1e-310, 0, 1e-310, 3, INFINITY}, {true, false});
  ExpectSorts<Nothing, Colour>({{}}, {Colour::kRed, Colour::kBlue});
}

TEST(Types, TuplesWithFieldsInEitherOrder) {
  using Key = std::tuple<std::string_view, Descending<std::string>, Colour, std::uint8_t>;
  std::vector<detail::Owned<Key>> keys;
  for (const std::string& first : {""s, "\0"s, "a"s, "a\0b"s}) {
    for (const std::string& second : {""s, "\0"s, "\xFF"s, "\xFF\0"s}) {
      keys.emplace_back(first, second, Colour::kRed, 200);
      keys.emplace_back(first, second, Colour::kGreen, 7);
    }
  }
  ExpectSorts<Key, std::pair<std::string, std::array<char, 2>>>(keys, {{"\0"s, {'a', 'b'}}, {}});
}

TEST(Types, Containers) {
  ExpectSorts<std::vector<std::string>, std::unordered_map<int, std::vector<bool>>>(
      {{}, {""}, {"", ""}, {"a"}, {"a", "b"}, {"ab"}}, {{}, {{1, {true, false}}, {-2, {}}}});
  ExpectSorts<std::map<int, std::optional<int>>, std::set<std::string>>(
      {{}, {{1, std::nullopt}}, {{1, -1}}, {{1, -1}, {2, 0}}, {{-1, 5}}}, {{}, {"", "b"}});
}

TEST(Types, Structs) {
  ExpectSorts<Visit, Point>({{"", 1}, {"a", 9}, {"a", -3}, {"a\0"s, 0}}, {{1, 0.5}, {-1, 2}});
  ExpectSorts<Point, std::vector<Visit>>({{-1, 2}, {1, -0.5}, {1, 0.5}},
                                         {{}, {{"a", 1}, {"b", 2}}});
}

TEST(Types, NegativeZeroSortsBeforeZeroAndNaNLast) {
  const std::vector<std::pair<double, bool>> input = {
      {NAN, 0}, {0.0, 0}, {-NAN, 0}, {INFINITY, 0}, {-0.0, 0}};
  std::string keys;
  for (const auto& [key, value] : Collect(Map<double, bool>(), input)) keys += ToText(key) + ' ';
  EXPECT_EQ(keys, "-0.0 0.0 Infinity NaN NaN ");
}

TEST(Types, StructsCombineUnderAKeyOfNothing) {
  const auto job =
      Map<Nothing, Point>([](int number, auto& emit) {
        emit({}, {1, number * 1.0});
      }).Combine([](Point a, Point b) { return Point{std::max(a.x, b.x), a.y + b.y}; });
  ForEachVariation([&](const Options& options) {
    EXPECT_EQ(Collect(job, std::vector(5000, 2), options),
              (Collected<decltype(job)>{{{}, {1, 10'000}}}));
  });
}

TEST(Types, CombiningValuesOfNothingLeavesDistinctKeys) {
  const auto job =
      Map<int>([](int number, auto& emit) { emit(number); }).Combine([](Nothing&, Nothing) {});
  Random random;
  std::vector<int> input(5000);
  std::map<int, Nothing> distinct;
  for (int& number : input) distinct[number = static_cast<int>(random.Below(2000)) - 1000];
  ForEachVariation([&](const Options& options) {
    EXPECT_TRUE(Same(Collect(job, input, options), {distinct.begin(), distinct.end()}));
  });
}

TEST(Text, FloatsPrintAsInJava) {
  EXPECT_EQ(ToText(std::vector{100.0, 0.001, 9999999.0, 1e7, 1e-4, -1.25e100, 5e-324}),
            "100.0,0.001,9999999.0,1.0E7,1.0E-4,-1.25E100,5.0E-324");
  EXPECT_EQ(ToText(std::vector{0.1F, 0.001F, 1e10F, -INFINITY}), "0.1,0.001,1.0E10,-Infinity");
}

TEST(Text, WholeNumbersOfEveryLengthPrint) {
  test::Random random;
  std::uint64_t power = 1;
  for (int zeros = 0; zeros <= 19; ++zeros, power *= 10) {
    std::vector<std::uint64_t> numbers = {power - 1, power, power + 1, power / 7 * 50};
    for (int count = 0; count < 500; ++count) numbers.push_back(random.Below(power));
    for (const std::uint64_t number : numbers) {
      const auto negative = static_cast<std::int64_t>(-number);
      ASSERT_EQ(ToText(number), std::to_string(number));
      ASSERT_EQ(ToText(negative), std::to_string(negative));
    }
  }
}

TEST(Text, EveryShapePrints) {
  EXPECT_EQ(ToText(std::tuple(true, 'c', std::uint8_t{200}, Colour::kRed, INT64_MIN, UINT64_MAX)),
            "true\tc\t200\t-1\t-9223372036854775808\t18446744073709551615");
  EXPECT_EQ(ToText(std::tuple(Visit{"a", 3}, std::optional<int>(), Money{5})), "a\t3\t\t5c");
  EXPECT_EQ(ToText(std::map<std::string, int>{{"a", 1}, {"b", 2}}), "a=1,b=2");
  EXPECT_EQ(ToText(std::vector<Point>{{1, 2}, {3, 4}}), "1:2.0,3:4.0");
}

TEST(Text, ASideOfNothingIsLeftOutWithItsSeparator) {
  const TextFormat format{.separator = "::"};
  ByteBuffer out;
  format("key", "", out);
  format("key", Nothing(), out);
  format(Nothing(), 1, out);
  format(Nothing(), Nothing(), out);
  EXPECT_EQ(out.view(), "key::\nkey\n1\n");
}

TEST(HadoopHash, IsThatOfTheMatchingWritable) {
  EXPECT_EQ(HadoopHash(""s), 1);
  EXPECT_EQ(HadoopHash("hadoop"s), static_cast<std::uint32_t>(-337361050));
  EXPECT_EQ(HadoopHash(std::int16_t{-1}), UINT32_MAX);
  EXPECT_EQ(HadoopHash((std::int64_t{1} << 32) + 5), 5);
  EXPECT_EQ(HadoopHash(1.5F), 0x3FC00000);
  EXPECT_EQ(HadoopHash(1.5), 0);
  EXPECT_EQ(HadoopHash(false), 1);
  EXPECT_EQ(HadoopHash(Nothing()), 0);
  EXPECT_EQ(HadoopHash(Visit{"a", 2}), (31 + 128) * 31 + 2);
}

}  // namespace
}  // namespace spillway::test
