// Jobs whose workers each meet most of the keys, and so combine them once more between them.
#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include <gtest/gtest.h>
#include <spillway/spillway.h>

#include "support/assertions.h"
#include "support/random.h"

namespace spillway::test {
namespace {

class ManyWorkers : public ::testing::Test {
 protected:
  template <class K>
  using Sums = std::vector<std::pair<K, std::int64_t>>;

  static constexpr int kWorkers = 12;
  static constexpr std::size_t kRecordCount = 240'000;
  static constexpr std::size_t kKeyCount = 20'000;

  // It pauses, so that every worker gets some splits however few cores there are.
  struct SlowStarter {
    static void Setup(auto&) { std::this_thread::sleep_for(std::chrono::milliseconds(2)); }
    void operator()(const auto& pair, auto& emit) const { emit(pair.first, pair.second); }
  };

  template <class K>
  Sums<K> Draw(const std::function<K(std::size_t index)>& key_at) {
    Sums<K> input(kRecordCount);
    for (std::size_t index = 0; auto& [key, value] : input) {
      key = key_at(index++);
      value = static_cast<std::int64_t>(random_.Below(1000));
    }
    return input;
  }

  // Of every length that a table treats apart, up to that of a record too large to be dealt.
  Sums<std::string> DrawTexts() {
    return Draw<std::string>([&](std::size_t) {
      const std::size_t number = random_.Below(kKeyCount);
      return std::string(number % 1000 == 0 ? 2000 : number % 80, 'k') + std::to_string(number);
    });
  }

  Sums<std::int64_t> DrawNumbers(std::int64_t first, std::int64_t spacing) {
    return Draw<std::int64_t>([&](std::size_t) {
      return first + spacing * static_cast<std::int64_t>(random_.Below(kKeyCount));
    });
  }

  // Returns how many records were sorted.
  template <class K>
  static std::int64_t ExpectSums(const Sums<K>& input, Options options) {
    std::map<K, std::int64_t> expected;
    for (const auto& [key, value] : input) expected[key] += value;
    options.spill = Spill::kAlways;
    Sums<K> sums;
    const auto counters = spillway::Run(Map<K, std::int64_t>(SlowStarter()).Combine(std::plus{}),
                                        input, Into(sums), options)
                              .counters;
    if (options.reducers > 1) std::ranges::sort(sums);
    EXPECT_TRUE(Same(sums, Sums<K>(expected.begin(), expected.end())));
    EXPECT_EQ(counters.at("COMBINE_INPUT_RECORDS") - counters.at("COMBINE_OUTPUT_RECORDS"),
              input.size() - expected.size());
    // Each is counted as it is written, and as it is read.
    return counters.at("SPILLED_RECORDS") / 2;
  }

  Random random_;
};

TEST_F(ManyWorkers, SortFewKeysMoreThanOnce) {
  constexpr std::int64_t kUnsharedPerWorker = 4500;
  constexpr std::int64_t kMost = kKeyCount + kWorkers * kUnsharedPerWorker;
  const Options options{.threads = kWorkers, .memory_bytes = std::uint64_t{4} << 30};
  EXPECT_LE(ExpectSums(DrawTexts(), options), kMost);
  EXPECT_LE(ExpectSums(DrawNumbers(-5, 1'000'003), options), kMost);
}

TEST_F(ManyWorkers, ShareTablesUnderAnyPartitionerOrASmallBudget) {
  const Sums<std::string> input = DrawTexts();
  ExpectSums(input, {.threads = kWorkers, .reducers = 3});
  ExpectSums(input, {.threads = kWorkers, .reducers = 3, .partitioner = Partitioner::kRange});
  // The shared tables then fill, and step aside.
  ExpectSums(Draw<std::string>([&](std::size_t index) {
               return std::string(300, 'k') + std::to_string(index % 3 == 0 ? index : index / 2);
             }),
             {.threads = 8, .memory_bytes = 320 << 20, .ring_bytes = 1 << 20});
}

TEST_F(ManyWorkers, SortEachKeyOfTheirDenseTablesOnce) {
  using Limits = std::numeric_limits<std::int64_t>;
  constexpr auto kSpan = static_cast<std::int64_t>(kKeyCount);
  for (const std::int64_t first : {Limits::min(), -kSpan / 2, Limits::max() - (kSpan - 1)}) {
    SCOPED_TRACE(first);
    EXPECT_LT(ExpectSums(DrawNumbers(first, 1), {.threads = 3}), 3 * kSpan / 2);
  }
  ExpectSums(DrawNumbers(0, 1), {.threads = 3, .reducers = 5});
}

TEST_F(ManyWorkers, UniteDenseTablesThatOverlapInPartOrLieFarApart) {
  constexpr std::size_t kSplitRecords = kRecordCount / 3;
  for (const std::int64_t distance : {std::int64_t{7001}, std::int64_t{1} << 60}) {
    const auto key_at = [&](std::size_t index) {
      return static_cast<std::int64_t>(index / kSplitRecords) * distance +
             static_cast<std::int64_t>(random_.Below(kKeyCount));
    };
    ExpectSums(Draw<std::int64_t>(key_at), {.threads = 3, .split_bytes = kSplitRecords * 16});
  }
}

TEST_F(ManyWorkers, EndTheJobIfTheCombinerThrowsBetweenThem) {
  const auto add_few = [](std::int64_t a, std::int64_t b) {
    if (a + b > 10'000) throw std::overflow_error("too much");
    return a + b;
  };
  const auto job = Map<std::int64_t, std::int64_t>(SlowStarter()).Combine(add_few);
  for (const auto& [threads, spacing] : {std::pair(3, 1), std::pair(kWorkers, 1'000'003)}) {
    const Sums<std::int64_t> input = DrawNumbers(0, spacing);
    const Error error = ErrorFrom([&] { Collect(job, input, {.threads = threads}); });
    EXPECT_EQ(error.code(), ErrorCode::kUserCode);
    EXPECT_THROW(std::rethrow_exception(error.cause()), std::overflow_error);
  }
}

}  // namespace
}  // namespace spillway::test
