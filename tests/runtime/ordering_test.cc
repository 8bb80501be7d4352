// Comparators, groups, secondary sorts and partitioners of the job's own.
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include <gtest/gtest.h>
#include <spillway/spillway.h>

#include "plain_jobs.h"
#include "support/assertions.h"
#include "variations.h"

namespace spillway::test {
namespace {

using Numbers = std::vector<std::pair<int, int>>;

constexpr auto kLargerMagnitude = [](int a, int b) { return std::abs(a) > std::abs(b); };

// Emits each record after the key that the call was given, which shows where groups begin.
constexpr auto kShowGroups = [](const auto& first_key, auto& values, auto& emit) {
  for (const auto& value : values) emit(ToText(first_key), ToText(std::pair(values.key(), value)));
};

template <class Records, class Group>
Pairs ShowGroups(const Records& sorted, Group group) {
  Pairs shown;
  auto first = sorted.begin();
  for (auto record = sorted.begin(); record != sorted.end(); ++record) {
    if (group(record->first) != group(first->first)) first = record;
    shown.emplace_back(ToText(first->first), ToText(*record));
  }
  return shown;
}

template <class Records, class SortKey>
Records SortedBy(Records records, SortKey sort_key) {
  std::stable_sort(records.begin(), records.end(),
                   [&](const auto& a, const auto& b) { return sort_key(a) < sort_key(b); });
  return records;
}

class Ordering : public ::testing::Test {
 protected:
  Ordering() {
    for (int i = 0; i < 3000; ++i)
      numbers_.emplace_back(static_cast<int>(random_.Below(200)) - 100, i);
  }

  // Key ranges leave the order as it is with one reducer.
  template <class Job, class Input>
  static void ExpectAlways(const Job& job, const Input& input, const Collected<Job>& expected) {
    ForEachVariation([&](Options options) {
      options.partitioner = Partitioner::kRange;
      for (const int reducers : {1, 5}) {
        options.reducers = reducers;
        EXPECT_TRUE(Same(Collect(job, input, options), expected)) << reducers << " reducers";
      }
    });
  }

  // Hashing moves groups about, but must keep each whole and in order.
  template <class Job, class Input>
  static void ExpectWholeGroups(const Job& job, const Input& input, const Pairs& expected) {
    for (const Partitioner kind : {Partitioner::kHash, Partitioner::kHadoop}) {
      const Pairs output = Collect(job, input, {.reducers = 5, .partitioner = kind});
      EXPECT_NE(output, expected);
      EXPECT_TRUE(Same(StablySorted(output), StablySorted(expected)));
    }
  }

  Random random_;
  Numbers numbers_;
};

TEST_F(Ordering, AComparatorOrdersKeysAndKeepsTiesInInputOrder) {
  const auto job = Map<int, int>().SortKeysBy(kLargerMagnitude);
  const Numbers sorted = SortedBy(numbers_, [](auto pair) { return -std::abs(pair.first); });
  ExpectAlways(job, numbers_, sorted);
  ExpectAlways(job.Reduce<std::string, std::string>(kShowGroups), numbers_,
               ShowGroups(sorted, [](int key) { return std::abs(key); }));
}

TEST_F(Ordering, InputInOrAgainstAComparatorsOrderKeepsItsTies) {
  const auto job = Map<int, int>().SortKeysBy(kLargerMagnitude);
  const auto rank = [](auto pair) { return -std::abs(pair.first); };
  Numbers distinct;
  for (int key = 0; key < 500; ++key) distinct.emplace_back(key, key);
  for (const Numbers& numbers : {numbers_, distinct}) {
    const Numbers sorted = SortedBy(numbers, rank);
    const Numbers reversed(sorted.rbegin(), sorted.rend());
    ExpectAlways(job, sorted, sorted);
    ExpectAlways(job, reversed, SortedBy(reversed, rank));
  }
}

TEST_F(Ordering, KeysThatAComparatorTiesAreOneGroupHoweverTheyAreSliced) {
  const auto job = Map<int, int>().SortKeysBy(kLargerMagnitude);
  for (int keys = 2; keys < 20; ++keys) {
    Numbers input = numbers_;
    for (auto& [key, value] : input) key %= keys;
    Numbers output;
    const Stats stats =
        spillway::Run(job, input, Into(output), {.threads = 8, .run_block_bytes = 100});
    EXPECT_EQ(stats.counters.at("REDUCE_INPUT_GROUPS"), keys);
  }
}

TEST_F(Ordering, KeysThatAComparatorTiesCombineUnderTheLeastOfThem) {
  std::map<int, std::pair<int, int>> totals;
  for (const auto& [key, value] : numbers_) {
    auto& total = totals.try_emplace(-std::abs(key), key, 0).first->second;
    total = {std::min(total.first, key), total.second + value};
  }
  Numbers expected;
  for (const auto& [rank, total] : totals) expected.push_back(total);
  ExpectAlways(Map<int, int>().SortKeysBy(kLargerMagnitude).Combine(std::plus{}), numbers_,
               expected);
}

struct Reading {
  std::string station;
  Descending<int> degrees;
  SPILLWAY_FIELDS(station, degrees)
};

TEST_F(Ordering, AGroupSharesAReduceCallAndAPartition) {
  std::vector<std::pair<Reading, int>> input;
  for (const auto& [degrees, index] : numbers_)
    input.push_back({{random_.TextUpTo(2), degrees}, index});
  const auto job =
      Map<Reading, int>().GroupBy(&Reading::station).Reduce<std::string, std::string>(kShowGroups);
  const Pairs expected =
      ShowGroups(SortedBy(input, [](const auto& pair) { return pair.first.SpillwayFields(); }),
                 [](const Reading& key) { return key.station; });
  ExpectAlways(job, input, expected);
  ExpectWholeGroups(job, input, expected);
}

TEST_F(Ordering, ValuesArriveInTheOrderAskedFor) {
  const auto last_digit = [](std::string_view value) { return Descending<char>(value.back()); };
  const Pairs input = RandomPairs(random_, 3000, 2);
  const Pairs sorted = SortedBy(
      input, [&](const auto& pair) { return std::pair(pair.first, last_digit(pair.second)); });
  const auto job = Map<std::string_view, std::string_view>().SortValuesBy(last_digit);
  ExpectAlways(job, input, sorted);
  const auto reduced = job.Reduce<std::string, std::string>(kShowGroups);
  ExpectAlways(reduced, input, ShowGroups(sorted, std::identity()));
  ExpectWholeGroups(reduced, input, ShowGroups(sorted, std::identity()));
}

TEST_F(Ordering, ValuesAreSortedAcrossKeysThatAComparatorTies) {
  const auto job = Map<int, int>()
                       .SortKeysBy(kLargerMagnitude)
                       .SortValuesBy([](int value) { return value % 7; })
                       .Reduce<std::string, std::string>(kShowGroups);
  const Numbers sorted = SortedBy(
      numbers_, [](auto pair) { return std::pair(-std::abs(pair.first), pair.second % 7); });
  ExpectAlways(job, numbers_, ShowGroups(sorted, [](int key) { return std::abs(key); }));
}

TEST_F(Ordering, APartitionerSeesEachValueBeforeItIsCombined) {
  const auto job =
      Map<int, int>().PartitionBy([](int, int value, int count) { return value % count; });
  const Numbers sorted =
      SortedBy(numbers_, [](auto pair) { return std::pair(pair.second % 3, pair.first); });
  std::map<std::pair<int, int>, int> totals;
  for (const auto& [key, value] : numbers_) totals[{value % 3, key}] += value;
  Numbers combined;
  for (const auto& [place, total] : totals) combined.emplace_back(place.second, total);
  ForEachVariation([&](Options options) {
    options.reducers = 3;
    options.partitioner = Partitioner::kRange;
    EXPECT_TRUE(Same(Collect(job, numbers_, options), sorted));
    EXPECT_TRUE(Same(Collect(job.Combine(std::plus{}), numbers_, options), combined));
  });
}

TEST_F(Ordering, AnIllegalPartitionNamesTheKey) {
  const auto job = Map<int, int>().PartitionBy([](int key, int) { return key; });
  for (const int key : {-1, 3}) {
    const Numbers input = {{0, 0}, {key, 0}};
    const std::string text = std::to_string(key);
    EXPECT_TRUE(Fails(ErrorCode::kUsage, "illegal partition " + text + " for key \"" + text + '"',
                      [&] { Collect(job, input, {.reducers = 3}); }));
    // As in Hadoop, one reducer needs no partitioner.
    EXPECT_EQ(Collect(job, input).size(), 2);
  }
}

TEST_F(Ordering, AComparatorMayThrowAtAnyStage) {
  std::atomic<std::int64_t> calls_left = INT64_MAX;
  const auto job = Map<int, int>().SortKeysBy([&](int a, int b) {
    if (--calls_left < 0) throw std::runtime_error("cannot compare");
    return a < b;
  });
  Collect(job, numbers_, TinySizes(4));
  const std::int64_t calls = INT64_MAX - calls_left;
  for (int tenths = 0; tenths < 8; ++tenths) {
    calls_left = calls * tenths / 10;
    EXPECT_TRUE(Fails(ErrorCode::kUserCode, "cannot compare",
                      [&] { Collect(job, numbers_, TinySizes(4)); }));
  }
}

}  // namespace
}  // namespace spillway::test
