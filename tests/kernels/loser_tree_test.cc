#include "loser_tree.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <gtest/gtest.h>

#include "record_order.h"
#include "support/packed_records.h"
#include "support/random.h"

namespace spillway::detail {
namespace {

using Source = std::vector<Record>;

std::uint8_t PlainSharedColumns(std::string_view a, std::string_view b) {
  if (a == b) return kSameKey;
  const auto bytes = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  return static_cast<std::uint8_t>(std::min<std::size_t>(bytes / kColumnBytes, kMaxSharedColumns));
}

// Takes one to five records off the front, as a padded block of a run. Each has its address as its
// value.
std::string TakeBlock(std::span<const Record>& records, std::size_t order_bytes,
                      test::Random& random) {
  std::string block;
  for (std::size_t left = 1 + random.Below(5); left > 0 && !records.empty(); --left) {
    std::array<char, kPaddingBytes> value{};
    Store(value.data(), reinterpret_cast<std::uintptr_t>(records.data()));
    Record record = records.front();
    record.value_data = value.data();
    record.value_bytes = sizeof(std::uintptr_t);
    std::string bytes(StoredBytes(record) + kPaddingBytes, '\xA5');
    Store(WriteRecord(bytes.data(), record), record.order());
    block += bytes.substr(0, StoredBytes(record) + order_bytes);
    records = records.subspan(1);
  }
  return block + std::string(kPaddingBytes, '\xA5');
}

// Each record carries the order and shared() that the tree gave it.
Source Merge(const KeyOrder& order, const std::vector<Source>& sources, bool has_order,
             test::Random& random) {
  const std::size_t order_bytes = has_order ? sizeof(std::uint64_t) : 0;
  std::vector<std::span<const Record>> unread(sources.begin(), sources.end());
  std::vector<std::string> stored(sources.size());
  const auto next_block = [&](std::size_t source) {
    stored[source] = TakeBlock(unread[source], order_bytes, random);
    return std::string_view(stored[source]).substr(0, stored[source].size() - kPaddingBytes);
  };
  std::vector<std::string_view> blocks(sources.size());
  for (std::size_t source = 0; source < sources.size(); ++source)
    blocks[source] = next_block(source);

  Source merged;
  std::array<Record, 4> batch{};
  LoserTree tree(order, order_bytes);
  for (tree.Plant(blocks, random.OneIn(2)); !tree.empty();) {
    const LoserTree::Merged part = tree.Merge(batch);
    for (const Record& record : std::span(batch).first(part.records)) {
      merged.emplace_back(*reinterpret_cast<const Record*>(Load<std::uintptr_t>(record.value_data)))
          .order_and_shared = record.order_and_shared;
      EXPECT_EQ(record.key(), merged.back().key());
    }
    if (!part.ends_block) continue;
    if (unread[tree.winner()].empty()) {
      tree.RemoveWinner();
    } else {
      const std::uint8_t shared = unread[tree.winner()].front().shared();
      tree.ReplaceWinner(next_block(tree.winner()), shared);
    }
  }
  return merged;
}

class LoserTreeTest : public testing::Test {
 protected:
  void ExpectMergesLikeAStableSort(const std::function<std::string()>& make_key) {
    for (const std::size_t fan_in : {1, 2, 3, 4, 5, 7, 8, 37, 64}) {
      SCOPED_TRACE(testing::Message() << fan_in << " sources");
      std::vector<test::PackedRecords> buffers(fan_in);
      std::vector<Source> sources;
      Source expected;
      for (test::PackedRecords& buffer : buffers) {
        for (std::size_t left = 1 + random_.Below(100); left > 0; --left) buffer.Add(make_key());
        const Source& source = sources.emplace_back(SortedSource(buffer, sources.size(), fan_in));
        expected.append_range(source);
      }
      Sort(expected);
      ExpectSameRecords(Merge(order_, sources, true, random_), expected);
      if (order_.is_bytewise()) ExpectSameKeys(Merge(order_, sources, false, random_), expected);
    }
  }

  test::Random random_;
  KeyOrder order_;
  std::size_t input_positions_ = 1;

 private:
  void Sort(Source& records) const {
    std::ranges::stable_sort(records, [&](const Record& a, const Record& b) {
      if (const int by_key = order_.Compare(a.key(), b.key()); by_key != 0) return by_key < 0;
      return std::tuple(a.order(), a.key()) < std::tuple(b.order(), b.key());
    });
  }

  Source SortedSource(const test::PackedRecords& buffer, std::size_t number, std::size_t fan_in) {
    Source source = test::Unpack(buffer.bytes());
    for (Record& record : source)
      record.set_order(random_.Below(input_positions_) * fan_in + fan_in - 1 - number);
    Sort(source);
    for (std::size_t i = 1; i < source.size(); ++i) {
      source[i].set_shared(SharedColumns(order_, source[i - 1].key(), source[i].key()));
    }
    // A slice may start in the middle of a run, so the first record's count means nothing.
    source.front().set_shared(static_cast<std::uint8_t>(random_()));
    return source;
  }

  static void ExpectSameKeys(const Source& merged, const Source& expected) {
    ASSERT_EQ(merged.size(), expected.size());
    for (std::size_t i = 0; i < merged.size(); ++i) {
      ASSERT_EQ(merged[i].key(), expected[i].key());
      ASSERT_EQ(merged[i].shared(),
                i == 0 ? 0 : PlainSharedColumns(merged[i - 1].key(), merged[i].key()));
    }
  }

  void ExpectSameRecords(const Source& merged, const Source& expected) const {
    ASSERT_EQ(merged.size(), expected.size());
    for (std::size_t i = 0; i < merged.size(); ++i) {
      ASSERT_EQ(merged[i].key(), expected[i].key()) << "record " << i;
      ASSERT_TRUE(merged[i].key_data == expected[i].key_data) << "tie out of order at " << i;
      ASSERT_EQ(merged[i].order(), expected[i].order());
      if (!order_.is_bytewise()) continue;
      const int shared = i == 0 ? 0 : PlainSharedColumns(merged[i - 1].key(), merged[i].key());
      ASSERT_EQ(merged[i].shared(), shared) << "record " << i;
    }
  }
};

TEST_F(LoserTreeTest, MergesRandomKeys) {
  ExpectMergesLikeAStableSort([&] { return random_.Bytes(random_.Below(20)); });
}

TEST_F(LoserTreeTest, TellsZeroBytesFromMissingBytes) {
  ExpectMergesLikeAStableSort([&] { return random_.TextUpTo(20, {"\0\0\0\0\0\1", 6}); });
}

TEST_F(LoserTreeTest, NeverMistakesTheLargestKeysForTheEnd) {
  ExpectMergesLikeAStableSort([&] { return random_.TextUpTo(14, "\xFF"); });
}

TEST_F(LoserTreeTest, MergesKeysThatShareMoreColumnsThanACodeCanCount) {
  constexpr std::size_t kCountedBytes = kMaxSharedColumns * kColumnBytes;
  const std::string trunk = random_.Text(2 * kCountedBytes);
  ExpectMergesLikeAStableSort([&] { return trunk + random_.TextUpTo(3); });
  ExpectMergesLikeAStableSort([&] {
    const std::string prefix = trunk.substr(0, kCountedBytes - 15 + random_.Below(30));
    return prefix + random_.TextUpTo(2);
  });
}

TEST_F(LoserTreeTest, OrdersEqualKeysByInputPosition) {
  for (const std::size_t positions : {1, 10}) {
    input_positions_ = positions;
    for (const std::size_t bytes : {0, 6, 7, 1523, 1524, 2000}) {
      ExpectMergesLikeAStableSort([&] { return std::string(bytes, 'k'); });
    }
    ExpectMergesLikeAStableSort([&] { return random_.TextUpTo(14, "k"); });
    // Equal keys meet both before and after they have lost to a key with the same first column.
    ExpectMergesLikeAStableSort(
        [&] { return random_.Text(1, "abc") + "-----" + random_.TextUpTo(3, "xy"); });
  }
}

TEST_F(LoserTreeTest, FollowsAComparatorThatCallsDifferentKeysEqual) {
  order_.compare = [](const void*, std::string_view a, std::string_view b) {
    return static_cast<int>(b.size()) - static_cast<int>(a.size());
  };
  for (const std::size_t positions : {1, 10}) {
    input_positions_ = positions;
    ExpectMergesLikeAStableSort([&] { return random_.TextUpTo(8); });
  }
}

}  // namespace
}  // namespace spillway::detail
