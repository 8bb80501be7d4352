#include "dense_table.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>

#include "number_keys.h"
#include "support/random.h"

namespace spillway::detail {
namespace {

constexpr std::uint64_t kLastKey = ~std::uint64_t{0};

bool Covers(KeyRange range, std::uint64_t key) { return key - range.first < range.count; }

std::vector<std::uint64_t> KeysFrom(std::uint64_t first, std::size_t count) {
  std::vector<std::uint64_t> keys(count);
  std::iota(keys.begin(), keys.end(), first);
  return keys;
}

// The empty range stands for none.
KeyRange RangeOf(std::vector<std::uint64_t> sample, double max_count) {
  return FindKeyRange(sample, max_count).value_or(KeyRange());
}

TEST(FindKeyRange, FindsNoneForNoKeysOrScatteredOnes) {
  EXPECT_EQ(RangeOf({}, 1e9).count, 0U);
  EXPECT_EQ(RangeOf({0, kLastKey}, 1e18).count, 0U);
  EXPECT_EQ(RangeOf(KeysFrom(5000, 500), 400).count, 0U);
}

TEST(FindKeyRange, CoversCloseKeysWithoutWrappingRound) {
  for (const std::size_t count : {1, 500}) {
    for (const std::uint64_t first : {std::uint64_t{0}, kLastKey / 2, kLastKey - (count - 1)}) {
      SCOPED_TRACE(first);
      const KeyRange range = RangeOf(KeysFrom(first, count), 1000);
      EXPECT_TRUE(Covers(range, first));
      EXPECT_TRUE(Covers(range, first + (count - 1)));
      EXPECT_LE(range.count, 1000U);
      EXPECT_LE(range.count - 1, kLastKey - range.first);
    }
  }
}

TEST(FindKeyRange, LeavesOutAFewOutliers) {
  std::vector<std::uint64_t> sample = KeysFrom(1'000'000, 500);
  sample.insert(sample.begin() + 100, {kLastKey, 0, 17, kLastKey / 2});
  const KeyRange range = RangeOf(sample, 1000);
  EXPECT_TRUE(Covers(range, 1'000'000));
  EXPECT_TRUE(Covers(range, 1'000'499));
  EXPECT_FALSE(Covers(range, 17));
}

// Feeds the same records to a table and a std::map.
class CheckedDenseTable {
 public:
  CheckedDenseTable(const FoldLayout& layout, KeyRange range)
      : layout_(layout),
        range_(range),
        memory_(DenseTable::BytesFor(layout, range) + kPaddingBytes),
        table_(layout, range, memory_.data()) {}

  DenseTable* operator->() { return &table_; }
  NumberTotals& expected() { return expected_; }

  void Absorb(const std::vector<std::uint64_t>& keys) {
    NumberTotals totals;
    const test::PackedRecords records = NumberRecords(keys, layout_.key_bytes, totals);
    NumberTotals expected_outside;
    for (const auto& [key, total] : totals) {
      (Covers(range_, key) ? expected_ : expected_outside)[key] += total;
    }
    std::vector<char> others(records.bytes().size() + kPaddingBytes);
    NumberTotals outside;
    AddUp(table_.Absorb(records.bytes(), others.data()), outside);
    EXPECT_EQ(outside, expected_outside);
    EXPECT_EQ(table_.size(), expected_.size());
  }

  void Absorb(const CheckedDenseTable& other) {
    for (const auto& [key, total] : other.expected_) {
      if (Covers(range_, key)) expected_[key] += total;
    }
    table_.Absorb(other.table_);
    EXPECT_EQ(table_.size(), expected_.size());
  }

  void ExpectDrainMatchesMap() {
    NumberTotals drained;
    std::size_t bytes = 0;
    std::string previous;
    table_.Drain([&](std::string_view packed) {
      AddUp(packed, drained);
      bytes += packed.size();
      for (const Record& record : test::Unpack(packed)) {
        EXPECT_LT(previous, record.key());
        const bool shares = previous.starts_with(record.key().substr(0, kColumnBytes));
        EXPECT_EQ(record.shared(), shares ? 1 : 0);
        previous = record.key();
      }
    });
    EXPECT_EQ(drained, expected_);
    EXPECT_EQ(bytes, table_.stored_bytes());
  }

 private:
  FoldLayout layout_;
  KeyRange range_;
  std::vector<char> memory_;
  DenseTable table_;
  NumberTotals expected_;
};

TEST(DenseTable, DrainsNothingWhenEmpty) {
  CheckedDenseTable(SumLayout(8), {0, 100}).ExpectDrainMatchesMap();
}

TEST(DenseTable, FoldsInWhatOthersHaveOfItsRange) {
  test::Random random;
  for (const std::uint64_t base : {std::uint64_t{0}, kLastKey - 1999}) {
    const auto some_range = [&] {
      return KeyRange{base + random.Below(1001), random.Size(1, 1000)};
    };
    for (int round = 0; round < 50; ++round) {
      CheckedDenseTable table(SumLayout(8), some_range());
      for (int others = 0; others < 3; ++others) {
        const KeyRange range = some_range();
        std::vector<std::uint64_t> keys(random.Below(3 * range.count));
        for (auto& key : keys) key = range.first + random.Below(range.count);
        CheckedDenseTable other(SumLayout(8), range);
        other.Absorb(keys);
        table.Absorb(other);
      }
      table.ExpectDrainMatchesMap();
    }
  }
}

TEST(DenseTable, FoldsKeysInItsRangeAndHandsBackTheRest) {
  test::Random random;
  for (std::size_t key_bytes = 1; key_bytes <= 8; ++key_bytes) {
    const std::uint64_t greatest = kLastKey >> (64 - 8 * key_bytes);
    for (const std::uint64_t count : {1, 64, 65, 120}) {
      // The middle range crosses from one first column to the next.
      for (const std::uint64_t first :
           {std::uint64_t{0}, greatest / 2 - 30, greatest - count + 1}) {
        SCOPED_TRACE(testing::Message() << key_bytes << " bytes, " << count << " from " << first);
        CheckedDenseTable table(SumLayout(key_bytes), {first, count});
        for (const std::size_t records : {1, 40, 256, 257, 1000}) {
          std::vector<std::uint64_t> keys(records);
          for (auto& key : keys) key = (first - 5 + random.Below(count + 10)) & greatest;
          table.Absorb(keys);
        }
        table.ExpectDrainMatchesMap();
      }
    }
  }
}

TEST(DenseTable, KeepsNeighbouringValuesOfEverySizeApart) {
  test::Random random;
  for (const std::size_t value_bytes : {0, 1, 7, 9, 254, 255, 1024}) {
    SCOPED_TRACE(value_bytes);
    const FoldLayout layout{2, value_bytes, nullptr, [](const void*, std::span<const Fold>) {}};
    std::vector<std::string> values(25);
    test::PackedRecords records;
    for (std::size_t key = values.size(); key-- > 0;) {
      AddNumberRecord(records, key, layout.key_bytes, values[key] = random.Bytes(value_bytes));
    }
    std::vector<char> memory(DenseTable::BytesFor(layout, {0, values.size()}) + kPaddingBytes);
    DenseTable table(layout, {0, values.size()}, memory.data());
    std::vector<char> others(records.bytes().size() + kPaddingBytes);
    EXPECT_EQ(table.Absorb(records.bytes(), others.data()), "");

    std::vector<std::string> drained;
    table.Drain([&](std::string_view packed) {
      for (const Record& record : test::Unpack(packed)) drained.emplace_back(record.value());
    });
    EXPECT_EQ(drained, values);
  }
}

TEST(DenseTable, ASmallOneShowsItsTotalsAsNear) {
  CheckedDenseTable table(SumLayout(8), {1000, 200});
  table.Absorb({1000, 1070, 1199});
  TotalFinder finder;
  table->Expose(finder);
  EXPECT_EQ(finder.near_keys, 200U);
  EXPECT_EQ(finder.far_keys, 0U);
  for (std::uint64_t index = 0; index < finder.near_keys; ++index) {
    ASSERT_EQ((finder.present[index / 64] >> index % 64 & 1) != 0,
              table.expected().contains(finder.first_key + index));
  }
  EXPECT_FALSE(finder.Insert(70));
  ASSERT_TRUE(finder.Insert(71));
  Store(finder.totals + 71 * TotalBytes(8), std::uint64_t{9});
  table.expected()[1071] = 9;
  AddNumber(finder.totals + 70 * TotalBytes(8), 5);
  table.expected()[1070] += 5;
  table.ExpectDrainMatchesMap();
}

TEST(DenseTable, ALargeOneTakesInWhatIsWaiting) {
  CheckedDenseTable table(SumLayout(8), {0, 1'000'000});
  table.Absorb({3, 999'999});
  TotalFinder finder;
  table->Expose(finder);
  EXPECT_EQ(finder.near_keys, 0U);
  ASSERT_EQ(finder.far_keys, 1'000'000U);
  for (const std::size_t turn : {std::size_t{0}, TotalFinder::kWaitingFolds - 1}) {
    char* const place = finder.waiting + turn * TotalFinder::WaitingBytes(8);
    const std::uint64_t index = turn == 0 ? 999'999 : 4;
    Store(Store(place, index), std::uint64_t{5});
    table.expected()[index] += 5;
  }
  table->Expose(finder);  // As whenever the hash table beside it grows.
  table->FoldWaiting();
  table.ExpectDrainMatchesMap();
}

}  // namespace
}  // namespace spillway::detail
