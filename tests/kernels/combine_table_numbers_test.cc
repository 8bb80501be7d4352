// What CombineTable does for number keys alone.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "combine_table.h"
#include "number_keys.h"
#include "support/random.h"

namespace spillway::detail {
namespace {

class NumberTable {
 public:
  NumberTable(std::size_t key_bytes, std::uint64_t seed)
      : key_bytes_(key_bytes), table_(SumLayout(key_bytes), seed) {
    MoveTo(2048);
  }

  CombineTable* operator->() { return &table_; }
  NumberTotals& expected() { return expected_; }

  void MoveTo(std::size_t slot_count) {
    std::vector<char> slots(slot_count * table_.slot_bytes() + kPaddingBytes);
    table_.MoveTo(slots.data(), slot_count);
    slots_ = std::move(slots);
  }

  void Absorb(const std::vector<std::uint64_t>& keys) {
    EXPECT_EQ(table_.Absorb(NumberRecords(keys, key_bytes_, expected_).bytes()), keys.size());
  }

  void ExpectDrainMatchesMap() {
    NumberTotals drained;
    table_.Drain([&](std::string_view packed) { AddUp(packed, drained); });
    EXPECT_EQ(drained, std::exchange(expected_, {}));
  }

 private:
  std::size_t key_bytes_;
  CombineTable table_;
  std::vector<char> slots_;
  NumberTotals expected_;
};

class CombineTableNumbers : public testing::Test {
 protected:
  std::vector<std::uint64_t> KeysBelow(std::uint64_t limit, std::size_t count) {
    std::vector<std::uint64_t> keys(count);
    std::ranges::generate(keys, [&] { return random_.Below(limit); });
    return keys;
  }

  test::Random random_;
};

TEST_F(CombineTableNumbers, FoldsTheLeastAndGreatestKeysOfEverySize) {
  for (std::size_t key_bytes = 1; key_bytes <= 8; ++key_bytes) {
    SCOPED_TRACE(key_bytes);
    const std::uint64_t greatest = ~std::uint64_t{0} >> (64 - 8 * key_bytes);
    NumberTable table(key_bytes, random_());
    for (const std::size_t slot_count : {4096, 8192}) {
      table.Absorb({0, greatest, 1, greatest - 1, greatest, 0});
      table.Absorb(KeysBelow(greatest, 1000));
      table.MoveTo(slot_count);
    }
    EXPECT_EQ(table->size(), table.expected().size());
    table.ExpectDrainMatchesMap();
  }
}

TEST_F(CombineTableNumbers, LosesNoValueOfTheKeyThatEqualsTheSeed) {
  for (const std::uint64_t seed : {0, 7}) {
    NumberTable table(8, seed);
    table.Absorb(KeysBelow(10, 1000));
    table.MoveTo(4096);
    table.Absorb({seed});

    TotalFinder finder;
    table->Expose(finder);
    EXPECT_EQ(finder.FindHashed(seed, 8), nullptr);
    table.ExpectDrainMatchesMap();

    table.Absorb({seed, seed});  // The slots stay empty.
    table.ExpectDrainMatchesMap();
    table.ExpectDrainMatchesMap();
  }
}

TEST_F(CombineTableNumbers, TheFinderGivesAKeysOwnTotalOrNothing) {
  NumberTable table(4, random_());
  table.Absorb(KeysBelow(1000, 300));
  TotalFinder finder;
  EXPECT_EQ(finder.FindHashed(1, 8), nullptr);
  table->Expose(finder);

  std::size_t found = 0;
  for (std::uint64_t key = 0; key < 1000; ++key) {
    if (char* const total = finder.FindHashed(key, 8)) {
      AddNumber(total, key);
      table.expected().at(key) += key;
      ++found;
    }
  }
  EXPECT_GT(found, table->size() / 2);
  table.ExpectDrainMatchesMap();
}

// The seed does not change which bits vary. At half load, random keys are half a slot from home.
TEST(HashNumber, SpreadsKeysThatDifferInAnyStretchOfBits) {
  constexpr int kBits = 17;
  test::Random random;
  for (int shift = 0; shift + kBits <= 64; ++shift) {
    const std::uint64_t seed = random();
    std::vector<std::uint32_t> keys_at_home(2 << kBits);
    for (std::uint64_t number = 0; number < 1 << kBits; ++number) {
      ++keys_at_home[HashNumber(number << shift ^ seed) % keys_at_home.size()];
    }
    std::uint64_t passing = 0;
    std::uint64_t steps = 0;
    for (const std::uint32_t keys : keys_at_home) {
      passing = std::max<std::uint64_t>(passing + keys, 1) - 1;
      steps += passing;
    }
    EXPECT_LT(steps, 1 << kBits) << "shifted by " << shift;
  }
}

TEST_F(CombineTableNumbers, SamplesOnlyKeysThatItHolds) {
  NumberTable table(8, random_());
  EXPECT_THAT(table->SampleKeys(10), testing::IsEmpty());
  table.Absorb({5, 0, 900, 5, 31});
  EXPECT_THAT(table->SampleKeys(10), testing::UnorderedElementsAre(0, 5, 31, 900));
  EXPECT_THAT(table->SampleKeys(2), testing::SizeIs(2));
}

}  // namespace
}  // namespace spillway::detail
