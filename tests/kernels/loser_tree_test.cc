#include "loser_tree.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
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

// As a run stores it, with padding.
std::string Stored(const Record& record) {
  std::string bytes(StoredBytes(record) + sizeof(std::uint64_t) + kPaddingBytes, '\xA5');
  Store(WriteRecord(bytes.data(), record), record.order());
  return bytes;
}

// Each record carries the winner_shared() that the tree gave it.
Source Merge(const KeyOrder& order, const std::vector<Source>& sources, bool orders_ties = true) {
  std::vector<std::string> stored(sources.size());
  std::vector<const char*> heads(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i) {
    heads[i] = (stored[i] = Stored(sources[i].front())).data();
  }
  std::vector<std::size_t> taken(sources.size());
  Source merged;
  for (LoserTree tree(order, heads, orders_ties ? sizeof(std::uint64_t) : 0); !tree.empty();) {
    const std::size_t winner = tree.winner();
    merged.emplace_back(sources[winner][taken[winner]]).set_shared(tree.winner_shared());
    if (++taken[winner] == sources[winner].size()) {
      tree.RemoveWinner();
    } else {
      const Record& next = sources[winner][taken[winner]];
      tree.ReplaceWinner((stored[winner] = Stored(next)).data(), next);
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
        const Source& source = sources.emplace_back(SortedSource(buffer));
        expected.append_range(source);
      }
      Sort(expected);
      ExpectSameRecords(Merge(order_, sources), expected);
      if (order_.is_bytewise()) ExpectSameKeys(Merge(order_, sources, false), expected);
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

  Source SortedSource(const test::PackedRecords& buffer) {
    Source source = test::Unpack(buffer.bytes());
    for (Record& record : source) record.set_order(random_.Below(input_positions_));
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
      if (!order_.is_bytewise()) continue;
      const int shared = i == 0 ? 0 : PlainSharedColumns(merged[i - 1].key(), merged[i].key());
      ASSERT_EQ(merged[i].shared(), shared) << "winner_shared() of record " << i;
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

TEST_F(LoserTreeTest, GivesFullTiesToTheEarlierSource) {
  for (const std::size_t bytes : {0, 6, 7, 2000}) {
    ExpectMergesLikeAStableSort([&] { return std::string(bytes, 'k'); });
  }
}

TEST_F(LoserTreeTest, OrdersEqualKeysByInputPosition) {
  input_positions_ = 10;
  ExpectMergesLikeAStableSort([&] { return random_.TextUpTo(14, "k"); });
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
