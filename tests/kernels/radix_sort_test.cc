#include "radix_sort.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "sort_entry.h"
#include "support/packed_records.h"
#include "support/random.h"

namespace spillway::detail {
namespace {

// Offsets tell equal keys apart, so comparing them checks stability too.
std::vector<std::uint32_t> Offsets(const std::vector<SortEntry>& entries) {
  std::vector<std::uint32_t> offsets(entries.size());
  std::ranges::transform(entries, offsets.begin(), &SortEntry::offset);
  return offsets;
}

void ExpectStableSort(const std::vector<std::string>& keys) {
  test::PackedRecords records;
  std::vector<SortEntry> entries;
  for (const std::string& key : keys) {
    const std::size_t offset = records.Add(key, "value");
    entries.push_back(SortEntry::For(records.At(offset), offset, 5));
  }
  std::vector<SortEntry> expected = entries;
  std::ranges::stable_sort(expected, {},
                           [&](const SortEntry& entry) { return records.At(entry.offset).key(); });

  std::vector<SortEntry> scratch(entries.size());
  RadixSort(entries, scratch, records.bytes().data());
  EXPECT_EQ(Offsets(entries), Offsets(expected)) << keys.size() << " keys";
}

std::vector<std::string> Keys(std::size_t count, const std::function<std::string()>& make) {
  std::vector<std::string> keys(count);
  std::ranges::generate(keys, make);
  return keys;
}

TEST(RadixSort, SortsEverySmallCount) {
  test::Random random;
  for (std::size_t count = 0; count <= 100; ++count) {
    ExpectStableSort(Keys(count, [&] { return random.TextUpTo(12); }));
  }
}

TEST(RadixSort, SortsRandomBytes) {
  test::Random random;
  ExpectStableSort(Keys(60'000, [&] { return random.Bytes(random.Below(20)); }));
}

TEST(RadixSort, SortsIntegersOfSkewedSizes) {
  test::Random random;
  ExpectStableSort(Keys(30'000, [&] {
    std::string key(random.Below(8), '\0');
    return key + random.Bytes(8 - key.size());
  }));
}

TEST(RadixSort, TellsZeroBytesFromMissingBytes) {
  test::Random random;
  ExpectStableSort(Keys(2000, [&] { return std::string(random.Below(40), '\0'); }));
  ExpectStableSort(Keys(20'000, [&] { return random.TextUpTo(30, {"\0\0\0\0\0\0\0\1", 8}); }));
}

TEST(RadixSort, LooksPastSharedPrefixes) {
  test::Random random;
  for (const std::size_t bytes : {7, 8, 9, 15, 16, 17, 100, 1000}) {
    const std::string prefix = random.Text(bytes);
    ExpectStableSort(Keys(1000, [&] { return prefix + random.TextUpTo(10); }));
  }
}

TEST(RadixSort, BreaksManySmallTiesThatHaveRepeatsInThem) {
  test::Random random;
  for (const std::size_t bytes : {5, 8, 9, 16}) {
    const std::vector<std::string> stems = Keys(2000, [&] { return random.Bytes(bytes); });
    ExpectStableSort(Keys(10'000, [&] {
      return stems[random.Below(stems.size())] + random.TextUpTo(1, {"\0a", 2});
    }));
  }
}

TEST(RadixSort, SortsKeysThatPartAtEveryDepth) {
  test::Random random;
  const std::string trunk = random.Text(600);
  ExpectStableSort(Keys(3000, [&] {
    const std::string prefix = trunk.substr(0, random.Below(trunk.size()));
    return prefix + random.TextUpTo(2);
  }));
}

TEST(RadixSort, FindsWhereLongSharedStretchesEnd) {
  test::Random random;
  for (const std::size_t shared : {263, 264, 265, 775, 776, 777, 5000}) {
    const std::string trunk(shared, 'k');
    // So many that they are not sorted by comparing.
    ExpectStableSort(Keys(100, [&] { return trunk + random.Text(1, "ab"); }));
    ExpectStableSort(Keys(100, [&] { return trunk + random.TextUpTo(1, "ab"); }));
  }
}

TEST(RadixSort, SortsKeysLongerThanAnEntryCanCount) {
  test::Random random;
  for (const std::size_t limit : {std::size_t{SortEntry::kLongKey}, std::size_t{0xFFFF}}) {
    const std::string prefix = random.Text(limit - 10);
    ExpectStableSort(Keys(100, [&] { return prefix + random.TextUpTo(20, {"\0\0\0a", 4}); }));
  }
}

TEST(RadixSort, LeavesEqualKeysInOrder) {
  for (const std::size_t bytes : {0, 3, 8, 50, 5000}) {
    ExpectStableSort(std::vector(200, std::string(bytes, 'x')));
  }
}

TEST(RadixSort, SortsSortedAndReversedKeys) {
  test::Random random;
  std::vector<std::string> keys = Keys(5000, [&] { return random.TextUpTo(12); });
  std::ranges::sort(keys);
  ExpectStableSort(keys);
  std::ranges::reverse(keys);
  ExpectStableSort(keys);
}

TEST(SortByPartition, IsStableForAnyNumberOfPartitions) {
  test::Random random;
  test::PackedRecords records;
  const Record record = records.At(records.Add(std::string(5000, 'k')));
  for (const std::uint32_t partitions : {1U, 2U, 37U, 5000U, kMaxPartitions}) {
    for (const std::size_t count : {0, 1, 20, 10'000}) {
      std::vector<SortEntry> entries;
      std::vector<std::uint32_t> partition_of(count);
      for (std::uint32_t& partition : partition_of) {
        partition = static_cast<std::uint32_t>(random.Below(partitions));
        entries.push_back(SortEntry::For(record, entries.size(), partition));
      }
      std::vector<std::uint32_t> expected = Offsets(entries);
      std::ranges::stable_sort(expected, {}, [&](std::uint32_t i) { return partition_of[i]; });

      std::vector<SortEntry> scratch(count);
      SortByPartition(entries, scratch);
      EXPECT_EQ(Offsets(entries), expected) << count << " entries, " << partitions << " partitions";
    }
  }
}

}  // namespace
}  // namespace spillway::detail
