#include "combine_table.h"

#include <bit>
#include <cstddef>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "support/packed_records.h"
#include "support/random.h"

namespace spillway::detail {
namespace {

using Totals = std::map<std::string, std::string>;

// Adding byte by byte is a combiner for values of any size.
void AddBytes(char* into, std::string_view from) {
  for (const char byte : from) {
    *into = static_cast<char>(*into + byte);
    ++into;
  }
}

// Feeds the same records to a table and a std::map. The table gets the least memory that its
// contract allows, which makes for long probes and many moves.
class CheckedTable {
 public:
  CheckedTable(test::Random& random, std::size_t key_bytes, std::size_t value_bytes)
      : random_(random),
        value_bytes_(value_bytes),
        table_({key_bytes, value_bytes, this, FoldAll}, random()) {}

  void Absorb(const std::vector<std::string>& vocabulary, std::size_t records) {
    constexpr std::size_t kRoomForLastRecord = 4 << 10;
    while (records != 0) {
      const std::size_t batch_bytes =
          random_.Below(FoldLayout::kMaxBatchBytes - kRoomForLastRecord);
      test::PackedRecords batch;
      std::size_t count = 0;
      for (; count < records && batch.bytes().size() <= batch_bytes; ++count) {
        const std::string& key = vocabulary[random_.Below(vocabulary.size())];
        const std::string value = random_.Bytes(value_bytes_);
        batch.Add(key, value);
        AddBytes(expected_.try_emplace(key, value_bytes_, '\0').first->second.data(), value);
      }
      MakeRoom(batch.bytes().size());
      ASSERT_EQ(table_.Absorb(batch.bytes()), count);
      ASSERT_EQ(table_.total_size(), expected_.size());
      records -= count;
    }
  }

  // The keys have up to 15 bytes.
  void AbsorbShort(const std::vector<std::string>& vocabulary, std::size_t records) {
    std::string batch;
    for (std::size_t count = 0; count < records; ++count) {
      const std::string& key = vocabulary[random_.Below(vocabulary.size())];
      const std::string value = random_.Bytes(value_bytes_);
      const ShortKey short_key = ShortKey::Of((key + random_.Bytes(16)).data(), key.size());
      batch.append(reinterpret_cast<const char*>(&short_key), sizeof short_key).append(value);
      AddBytes(expected_.try_emplace(key, value_bytes_, '\0').first->second.data(), value);
    }
    const std::size_t bytes = batch.size();
    MakeRoom(bytes);
    ASSERT_EQ(table_.AbsorbShort({batch.append(kPaddingBytes, '\0').data(), bytes}).records,
              records);
    ASSERT_EQ(table_.total_size(), expected_.size());
  }

  void ExpectDrainMatchesMap() {
    Totals drained;
    table_.Drain([&](std::string_view packed) {
      for (const Record& record : test::Unpack(packed)) {
        EXPECT_TRUE(drained.emplace(record.key(), record.value()).second) << "a key came twice";
      }
    });
    key_spaces_.clear();
    EXPECT_EQ(drained, std::exchange(expected_, {}));
    EXPECT_EQ(table_.total_size(), 0U);
    EXPECT_EQ(table_.long_keys().free_key_bytes(), 0U);
  }

 private:
  static void FoldAll(const void* self, std::span<const Fold> folds) {
    const std::size_t bytes = static_cast<const CheckedTable*>(self)->value_bytes_;
    for (const Fold& fold : folds) AddBytes(fold.into, {fold.from, bytes});
  }

  static void MakeSlots(auto& table, std::vector<char>& slots, std::size_t batch_bytes) {
    const std::size_t needed = table.size() + table.MaxRecordsIn(batch_bytes) + 1;
    if (needed <= table.slot_count()) return;
    std::vector<char> larger(std::bit_ceil(needed) * table.slot_bytes() + kPaddingBytes);
    table.MoveTo(larger.data(), std::bit_ceil(needed));
    slots = std::move(larger);
  }

  void MakeRoom(std::size_t batch_bytes) {
    MakeSlots(table_, slots_, batch_bytes);
    if (!table_.has_long_keys()) return;
    MakeSlots(table_.long_keys(), long_key_slots_, batch_bytes);
    if (table_.long_keys().free_key_bytes() < batch_bytes) {
      table_.long_keys().AddKeySpace(
          {key_spaces_.emplace_back(batch_bytes + kPaddingBytes).data(), batch_bytes});
    }
  }

  test::Random& random_;
  std::size_t value_bytes_;
  CombineTable table_;
  std::vector<char> slots_, long_key_slots_;
  std::deque<std::vector<char>> key_spaces_;
  Totals expected_;
};

class CombineTableTest : public testing::Test {
 protected:
  std::vector<std::string> Vocabulary(std::size_t size, std::size_t shortest, std::size_t longest) {
    std::vector<std::string> keys(size);
    for (auto& key : keys) key = random_.Text(shortest + random_.Below(longest - shortest + 1));
    return keys;
  }

  void ExpectMatchesMap(const std::vector<std::string>& vocabulary, std::size_t records,
                        std::size_t value_bytes = 8, std::size_t key_bytes = kVariableBytes) {
    CheckedTable table(random_, key_bytes, value_bytes);
    table.Absorb(vocabulary, records);
    table.ExpectDrainMatchesMap();
  }

  test::Random random_;
};

TEST_F(CombineTableTest, DrainsNothingWhenEmpty) { ExpectMatchesMap({}, 0); }

TEST_F(CombineTableTest, FoldsOneHotKey) {
  for (const std::size_t bytes : {0, 15, 16}) ExpectMatchesMap(Vocabulary(1, bytes, bytes), 3000);
}

TEST_F(CombineTableTest, KeepsShortAndLongKeysAsItGrows) {
  ExpectMatchesMap(Vocabulary(20'000, 0, 30), 50'000);
}

TEST_F(CombineTableTest, TellsApartKeysThatDifferOnlyInLength) {
  std::vector<std::string> keys;
  for (std::size_t bytes = 0; bytes < 40; ++bytes) {
    for (const char byte : test::kAwkwardBytes) keys.emplace_back(bytes, byte);
  }
  ExpectMatchesMap(keys, 5000);
}

TEST_F(CombineTableTest, TellsApartLongKeysThatDifferOnlyAtTheEnd) {
  std::vector<std::string> keys = Vocabulary(100, 0, 3);
  for (std::string& key : keys) key.insert(0, 2000, 'k');
  ExpectMatchesMap(keys, 1000);
}

TEST_F(CombineTableTest, FoldsValuesOfEverySize) {
  for (const std::size_t bytes : {0, 1, 7, 9, 16, 17, 33, 254, 255, 1024}) {
    SCOPED_TRACE(bytes);
    ExpectMatchesMap(Vocabulary(300, 0, 24), 1000, bytes);
  }
}

TEST_F(CombineTableTest, FoldsKeysOfAFixedSize) {
  for (const std::size_t bytes : {0, 1, 4, 8, 15, 16, 24}) {
    SCOPED_TRACE(bytes);
    ExpectMatchesMap(Vocabulary(2000, bytes, bytes), 6000, 8, bytes);
  }
}

TEST_F(CombineTableTest, FindsTheSameKeysInShortRecordsAsInPackedOnes) {
  const std::vector<std::string> keys = Vocabulary(1000, 0, ShortKey::kMaxBytes);
  for (const std::size_t value_bytes : {0, 3, 8, 300}) {
    SCOPED_TRACE(value_bytes);
    CheckedTable table(random_, kVariableBytes, value_bytes);
    for (const std::size_t records : {std::size_t{1}, std::size_t{50}, kBatchRecords}) {
      table.AbsorbShort(keys, records);
      table.Absorb(keys, records);
    }
    table.ExpectDrainMatchesMap();
  }
}

TEST_F(CombineTableTest, ForgetsEverythingWhenDrained) {
  const std::vector<std::string> keys = Vocabulary(1000, 0, 30);
  CheckedTable table(random_, kVariableBytes, 8);
  for (int round = 0; round < 3; ++round) {
    table.Absorb(keys, 2000);
    table.ExpectDrainMatchesMap();
  }
}

}  // namespace
}  // namespace spillway::detail
