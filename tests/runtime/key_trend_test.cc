#include "key_trend.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <unordered_set>

#include <gtest/gtest.h>

#include "support/random.h"

namespace spillway::detail {
namespace {

class KeyTrendTest : public testing::Test {
 protected:
  // Draws batches of keys, as a combine table would see them, until it holds `keys`.
  static KeyTrend TrendUpTo(std::uint64_t keys, const std::function<std::uint64_t()>& draw) {
    constexpr std::uint64_t kBatch = 500;
    std::unordered_set<std::uint64_t> seen;
    KeyTrend trend;
    while (seen.size() < keys) {
      for (std::uint64_t i = 0; i < kBatch; ++i) seen.insert(draw());
      trend.Add(kBatch, seen.size() - trend.keys());
    }
    return trend;
  }

  test::Random random_;
};

TEST_F(KeyTrendTest, GivesANewTableAChance) { EXPECT_TRUE(KeyTrend().IsUseful()); }

TEST_F(KeyTrendTest, SeesNoFutureInDistinctKeys) {
  const KeyTrend trend = TrendUpTo(50'000, [&] { return random_(); });
  EXPECT_EQ(trend.records(), trend.keys());
  EXPECT_FALSE(trend.IsUseful());
  EXPECT_FALSE(trend.IsSlowing(1e9));
  EXPECT_EQ(trend.EvenSetSize(), std::nullopt);
  EXPECT_EQ(trend.LikelyKeys(1000), 51'000);
}

TEST_F(KeyTrendTest, EstimatesTheSizeOfAnEvenSetFromAFewDuplicates) {
  constexpr std::uint64_t kSetSize = 1'000'000;
  const KeyTrend trend = TrendUpTo(70'000, [&] { return random_.Below(kSetSize); });
  EXPECT_FALSE(trend.IsUseful());
  EXPECT_NEAR(trend.EvenSetSize().value_or(0), kSetSize, 0.15 * kSetSize);
  EXPECT_NEAR(trend.LikelyKeys(1e9), kSetSize, 0.15 * kSetSize);
  EXPECT_NEAR(trend.LikelyKeys(std::nullopt), kSetSize, 0.15 * kSetSize);
  EXPECT_EQ(trend.LikelyKeys(0), trend.keys());
}

TEST_F(KeyTrendTest, KeepsAVocabularyOnlyIfMuchInputRemains) {
  // About Zipf, over 16 million keys.
  const KeyTrend trend =
      TrendUpTo(70'000, [&] { return random_.Below(std::uint64_t{2} << random_.Below(24)); });
  EXPECT_TRUE(trend.IsUseful());
  EXPECT_TRUE(trend.IsSlowing(1e12));
  EXPECT_FALSE(trend.IsSlowing(1000));
}

TEST_F(KeyTrendTest, EmptiesATableWhoseKeysKeepMovingOn) {
  std::uint64_t records = 0;
  const KeyTrend trend = TrendUpTo(20'000, [&] { return records++ / 10; });
  EXPECT_TRUE(trend.IsUseful());
  EXPECT_FALSE(trend.IsSlowing(1e12));
  EXPECT_EQ(trend.EvenSetSize(), std::nullopt);
}

TEST_F(KeyTrendTest, NoticesDuplicatesThatBeginLate) {
  KeyTrend trend = TrendUpTo(33'000, [&] { return random_(); });
  trend.Add(10'000, 0);
  EXPECT_TRUE(trend.IsUseful());
}

}  // namespace
}  // namespace spillway::detail
