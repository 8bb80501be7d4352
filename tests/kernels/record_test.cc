#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>
#include <spillway/detail/record.h>

#include "support/packed_records.h"
#include "support/random.h"

namespace spillway::detail {
namespace {

TEST(Record, HeaderIsKeyBytesThenValueBytesThenSharedColumns) {
  std::string header(kShortHeaderBytes, '\0');
  WriteHeader(header.data(), 0x0201, 3, 4);
  EXPECT_EQ(header, "\1\2\3\4");
}

TEST(Record, HeaderIsLongOnlyWhenALengthDoesNotFit) {
  EXPECT_EQ(HeaderBytes(65'535, 254), kShortHeaderBytes);
  EXPECT_EQ(HeaderBytes(65'536, 0), kLongHeaderBytes);
  EXPECT_EQ(HeaderBytes(0, 255), kLongHeaderBytes);
}

TEST(Record, RoundTripsOnBothSidesOfEverySizeLimit) {
  test::Random random;
  for (const std::size_t key_bytes : {0, 1, 15, 16, 17, 32, 33, 65'535, 65'536}) {
    for (const std::size_t value_bytes : {0, 1, 16, 31, 254, 255, 256, 70'000}) {
      SCOPED_TRACE(testing::Message() << key_bytes << " + " << value_bytes << " bytes");
      const std::string key = random.Bytes(key_bytes);
      const std::string value = random.Bytes(value_bytes);
      test::PackedRecords source;
      Record written = source.At(source.Add(key, value));
      written.set_shared(static_cast<std::uint8_t>(random()));

      std::vector<char> buffer(StoredBytes(written) + kPaddingBytes);
      const char* const end = buffer.data() + StoredBytes(written);
      Record read;
      EXPECT_TRUE(WriteRecord(buffer.data(), written) == end);
      EXPECT_TRUE(ReadRecord(buffer.data(), read) == end);
      EXPECT_EQ(read.key(), key);
      EXPECT_EQ(read.value(), value);
      EXPECT_EQ(read.shared(), written.shared());
    }
  }
}

TEST(Record, OrderAndSharedColumnsAreIndependent) {
  constexpr std::uint64_t kLargestOrder = (std::uint64_t{1} << 56) - 1;
  Record record;
  record.set_shared(kSameKey);
  record.set_order(kLargestOrder);
  EXPECT_TRUE(record.repeats_key());
  record.set_shared(3);
  EXPECT_EQ(record.order(), kLargestOrder);
  EXPECT_EQ(record.shared(), 3);
}

TEST(Record, BatchesHoldEveryRecordOnce) {
  test::Random random;
  test::PackedRecords records;
  std::vector<std::string> keys(100);
  for (std::string& key : keys) {
    key = random.TextUpTo(20);
    records.Add(key, random.TextUpTo(400));
  }
  std::vector<std::string> read;
  ForEachBatch(records.bytes(), [&](std::span<const Record> batch) {
    for (const Record& record : batch) read.emplace_back(record.key());
  });
  EXPECT_EQ(read, keys);
}

TEST(Bytes, PrefixIgnoresWhatFollowsTheKey) {
  const char* const bytes = "\x81\2\3\4\5\6\7\x08\x09";
  EXPECT_EQ(LoadPrefix(bytes, 0), 0U);
  EXPECT_EQ(LoadPrefix(bytes, 3), 0x8102030000000000U);
  EXPECT_EQ(LoadPrefix(bytes, 8), 0x8102030405060708U);
  EXPECT_EQ(LoadPrefix(bytes, 9), 0x8102030405060708U);
}

TEST(Bytes, CommonPrefixEndsAtTheFirstDifferenceOrTheShorterString) {
  const std::string a(40 + kPaddingBytes, 'x');
  for (std::size_t difference = 0; difference < 40; ++difference) {
    std::string b = a;
    b[difference] = 'y';
    for (std::size_t size = 0; size <= 40; ++size) {
      const std::size_t expected = std::min(difference, size);
      ASSERT_EQ(CommonPrefix({a.data(), 40}, {b.data(), size}), expected);
      ASSERT_EQ(CommonPrefix({a.data(), 40}, {b.data(), size}, expected / 2), expected);
    }
  }
}

}  // namespace
}  // namespace spillway::detail
