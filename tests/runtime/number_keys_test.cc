// Jobs whose keys are numbers, which the mapper folds on the spot into hashed or dense tables.
#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>
#include <spillway/spillway.h>

#include "support/assertions.h"
#include "support/random.h"
#include "variations.h"

namespace spillway::test {
namespace {

using Pair = std::pair<std::int64_t, std::int64_t>;
using NumberPairs = std::vector<Pair>;
using Limits = std::numeric_limits<std::int64_t>;

// A dense table of the second many keys is past the cache, so its folds wait their turn.
constexpr std::int64_t kNearKeys = 1000;
constexpr std::int64_t kFarKeys = 70'000;
constexpr std::size_t kRecords = 600'000;

template <class K>
std::vector<std::pair<K, std::int64_t>> Totals(const std::vector<std::pair<K, std::int64_t>>& all) {
  std::map<K, std::int64_t> totals;
  for (const auto& [key, value] : all) totals[key] += value;
  return {totals.begin(), totals.end()};
}

// Splits large enough for a dense table to form, unlike most of ForEachVariation's.
void ForEachRoomyVariation(const std::function<void(Options)>& check) {
  const std::map<std::string, Options> variations = {
      {"1 thread", {.threads = 1}},
      {"3 threads", {.threads = 3}},
      {"least memory", {.threads = 4, .memory_bytes = kLeastMemoryBytes, .spill = Spill::kAlways}},
      {"isolated", {.threads = 2, .split_bytes = 6 << 20, .isolate_tasks = true}},
      {"hashed parts", {.threads = 2, .reducers = 3}},
      {"ranges", {.threads = 2, .reducers = 3, .partitioner = Partitioner::kRange}},
  };
  for (const auto& [name, options] : variations) {
    SCOPED_TRACE(name);
    check(options);
  }
}

class NumberKeys : public ::testing::Test {
 protected:
  std::int64_t Below(std::int64_t limit) {
    return static_cast<std::int64_t>(random_.Below(static_cast<std::size_t>(limit)));
  }

  // `key_at(index)` gives each record's key.
  NumberPairs Make(const std::function<std::int64_t(std::int64_t)>& key_at,
                   std::size_t count = kRecords) {
    NumberPairs pairs(count);
    for (std::int64_t index = 0; auto& [key, value] : pairs) {
      key = key_at(index++);
      value = Below(1000);
    }
    return pairs;
  }

  NumberPairs Dense(std::int64_t keys) {
    return Make([&](std::int64_t) { return Below(keys) - keys / 2; });
  }

  // Checks the counters too. `skipped` of the records in `input` do not count.
  template <class Job>
  static void ExpectTotals(const Job& job, const NumberPairs& input, const NumberPairs& expected,
                           const Options& options, std::size_t skipped = 0) {
    NumberPairs totals;
    const Stats stats = spillway::Run(job, input, Into(totals), options);
    if (options.reducers > 1 && options.partitioner != Partitioner::kRange) {
      std::ranges::sort(totals);
    }
    EXPECT_TRUE(Same(totals, expected));
    const auto& counters = stats.counters;
    const auto emitted = static_cast<std::int64_t>(input.size() - skipped);
    EXPECT_EQ(counters.at("MAP_OUTPUT_RECORDS"), emitted);
    EXPECT_EQ(counters.at("MAP_OUTPUT_BYTES"), emitted * sizeof(Pair));
    EXPECT_EQ(counters.at("COMBINE_INPUT_RECORDS") - counters.at("COMBINE_OUTPUT_RECORDS"),
              emitted - counters.at("REDUCE_INPUT_RECORDS"));
    EXPECT_EQ(counters.at("REDUCE_OUTPUT_RECORDS"), expected.size());
  }

  static auto Sum() { return Map<std::int64_t, std::int64_t>().Combine(std::plus{}); }

  static void ExpectSumsMatchMap(const NumberPairs& input) {
    const NumberPairs expected = Totals(input);
    ForEachRoomyVariation(
        [&](const Options& options) { ExpectTotals(Sum(), input, expected, options); });
  }

  template <class K>
  void ExpectSumsMatchMapFor(const std::function<K(std::int64_t)>& to_key) {
    std::vector<std::pair<K, std::int64_t>> input(50'000);
    for (auto& [key, value] : input) {
      value = Below(kNearKeys) - kNearKeys / 2;
      key = to_key(value);
    }
    const auto job = Map<K, std::int64_t>().Combine(std::plus{});
    EXPECT_TRUE(Same(Collect(job, input, {.threads = 2}), Totals(input)));
  }

  Random random_;
};

TEST_F(NumberKeys, DenseKeysEitherSideOfZeroMatchAMap) {
  for (const std::int64_t keys : {std::int64_t{1}, kNearKeys, kFarKeys}) {
    SCOPED_TRACE(keys);
    ExpectSumsMatchMap(Dense(keys));
  }
}

// In a dense table, they look like the place of a key that has not come yet.
TEST_F(NumberKeys, TotalsOfZeroAreKept) {
  const auto product = Map<std::int64_t, std::int64_t>().Combine(std::multiplies{});
  for (const std::int64_t keys : {kNearKeys, kFarKeys}) {
    NumberPairs input = Dense(keys);
    std::map<std::int64_t, std::int64_t> products;
    for (auto& [key, value] : input) {
      value = value % 8 == 0 ? 0 : value % 2 * 2 - 1;
      products.try_emplace(key, 1).first->second *= value;
    }
    ExpectTotals(product, input, {products.begin(), products.end()}, {.threads = 2});
  }
}

TEST_F(NumberKeys, KeysAtEitherEndOfTheTypeMatchAMap) {
  ExpectSumsMatchMap(Make([&](std::int64_t) { return Limits::min() + Below(kNearKeys); }));
  ExpectSumsMatchMap(Make([&](std::int64_t) { return Limits::max() - Below(kNearKeys); }));
}

TEST_F(NumberKeys, SparseKeysMatchAMap) {
  for (const std::int64_t keys : {kNearKeys, kFarKeys}) {
    ExpectSumsMatchMap(Make([&](std::int64_t) { return (Below(keys) - 500) * 1'000'000'007; }));
  }
}

TEST_F(NumberKeys, OutliersBesideDenseKeysMatchAMap) {
  for (const std::int64_t keys : {kNearKeys, kFarKeys}) {
    ExpectSumsMatchMap(Make([&](std::int64_t index) {
      return index > 5000 && index % 20 == 0 ? (Below(20'000) - 10'000) << 32 : Below(keys);
    }));
  }
}

TEST_F(NumberKeys, KeysThatDriftOrJumpMatchAMap) {
  ExpectSumsMatchMap(Make([&](std::int64_t index) { return index / 4 + Below(50); }));
  ExpectSumsMatchMap(
      Make([&](std::int64_t index) { return index / 100'000 % 3 * -5'000'000 + Below(5000); }));
}

TEST_F(NumberKeys, KeysThatStopRepeatingAndStartAgainMatchAMap) {
  ExpectSumsMatchMap(Make([&](std::int64_t index) {
    return index > 20'000 && index < 300'000 ? Below(Limits::max()) : Below(kNearKeys);
  }));
}

// The plain emits make the tables grow and move under those that fold.
TEST_F(NumberKeys, AMapperMayAlsoEmitThroughAPlainEmitter) {
  const auto emit_plainly = [](const Pair& pair, Emitter<std::int64_t, std::int64_t>& emit) {
    emit(pair.first, pair.second);
  };
  const auto job = Map<std::int64_t, std::int64_t>([&](const Pair& pair, auto& emit) {
                     if (pair.second % 2 == 0) return emit_plainly(pair, emit);
                     emit(pair.first, pair.second);
                   }).Combine(std::plus{});
  const NumberPairs input = Make([&](std::int64_t index) {
    return index % 3 == 0 ? Below(kNearKeys) * 1'000'003 : index / 20 + Below(kNearKeys);
  });
  ExpectTotals(job, input, Totals(input), {.threads = 2});
}

TEST_F(NumberKeys, TinyBuffersChangeNothing) {
  const NumberPairs input =
      Make([&](std::int64_t index) { return index / 50 - Below(100); }, 20'000);
  const NumberPairs expected = Totals(input);
  ForEachVariation([&](const Options& options) { ExpectTotals(Sum(), input, expected, options); });
}

TEST_F(NumberKeys, KeysOfOtherTypesKeepTheirOrder) {
  using Halves = std::pair<std::int8_t, std::uint16_t>;
  ExpectSumsMatchMapFor<bool>([](std::int64_t n) { return n > 0; });
  ExpectSumsMatchMapFor<std::int8_t>([](std::int64_t n) { return static_cast<std::int8_t>(n); });
  ExpectSumsMatchMapFor<std::uint32_t>(
      [](std::int64_t n) { return static_cast<std::uint32_t>(n); });
  ExpectSumsMatchMapFor<double>([](std::int64_t n) { return static_cast<double>(n) / 8; });
  ExpectSumsMatchMapFor<Halves>([](std::int64_t n) { return Halves(n % 2, n + kNearKeys); });
}

TEST_F(NumberKeys, AComparatorOverridesTheDenseTablesOrder) {
  const NumberPairs input = Dense(kNearKeys);
  NumberPairs expected = Totals(input);
  std::ranges::reverse(expected);
  ExpectTotals(Sum().SortKeysBy(std::greater{}), input, expected, {.threads = 2});
}

TEST_F(NumberKeys, AFailedAttemptsFoldsNeverCount) {
  for (const std::int64_t keys : {kNearKeys, kFarKeys}) {
    const NumberPairs input = Dense(keys);
    std::atomic<int> failures = 0;
    const auto job = Map<std::int64_t, std::int64_t>([&](const Pair& pair, auto& emit) {
                       emit(pair.first, pair.second);
                       if (emit.context().offset() == kRecords - 10 && ++failures < 3) {
                         throw std::runtime_error("not yet");
                       }
                     }).Combine(std::plus{});
    ExpectTotals(job, input, Totals(input),
                 {.threads = 2, .split_bytes = 1 << 30, .max_attempts = 3});
    EXPECT_EQ(failures, 3);
  }
}

TEST_F(NumberKeys, ASkippedRecordsEmitsAreNeverFolded) {
  const NumberPairs input = Dense(kNearKeys);
  NumberPairs kept = input;
  const std::size_t skipped =
      std::erase_if(kept, [](const Pair& pair) { return pair.second == 0; });
  const auto job = Map<std::int64_t, std::int64_t>([](const Pair& pair, auto& emit) {
                     emit(pair.first, pair.second == 0 ? 1 : pair.second);
                     if (pair.second == 0) throw std::runtime_error("bad");
                   }).Combine(std::plus{});
  ExpectTotals(job, input, Totals(kept), {.threads = 2, .max_skipped_records = skipped}, skipped);
}

TEST_F(NumberKeys, ACombinersExceptionEndsTheJobWhereverItFolds) {
  const auto add_unless_negative = [](std::int64_t a, std::int64_t b) {
    if (a < 0 || b < 0) throw std::domain_error("negative");
    return a + b;
  };
  const auto job = Map<std::int64_t, std::int64_t>().Combine(add_unless_negative);
  for (const std::int64_t keys : {kNearKeys, kFarKeys}) {
    for (const std::int64_t spacing : {1, 1'000'003}) {
      const NumberPairs clean = Make([&](std::int64_t) { return Below(keys) * spacing; });
      // A far table folds the last record only as it drains.
      for (const std::size_t place : {std::size_t{1}, kRecords - 1000, kRecords - 1}) {
        NumberPairs input = clean;
        input[place] = {input[0].first, -1'000'000'000};
        const Error error = ErrorFrom([&] {
          Collect(job, input, {.threads = 1, .split_bytes = 1 << 30, .max_attempts = 2});
        });
        EXPECT_EQ(error.code(), ErrorCode::kUserCode);
        EXPECT_THROW(std::rethrow_exception(error.cause()), std::domain_error);
      }
    }
  }
}

}  // namespace
}  // namespace spillway::test
