#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <spillway/detail/record.h>

namespace spillway::detail {

inline constexpr std::uint32_t kMaxPartitions = 1U << 20;

// Records of up to this size on average need few prefetches.
inline constexpr std::size_t kSmallRecordBytes = 48;
inline bool AreSmall(std::uint64_t bytes, std::uint64_t records) {
  return bytes <= records * kSmallRecordBytes;
}

// What the sorts move in place of a record, which lies at `offset` in a padded buffer.
struct SortEntry {
  static constexpr std::uint32_t kLongKey = 0xFFF;

  std::uint64_t prefix;  // Leading key bytes, so most steps never load the record.
  std::uint32_t offset;
  std::uint32_t partition_and_key_bytes;  // 20 and 12 bits; the size stops at kLongKey.

  static SortEntry For(const Record& record, std::size_t offset, std::uint32_t partition) {
    return {LoadPrefix(record.key_data, record.key_bytes), static_cast<std::uint32_t>(offset),
            partition << 12 | std::min(record.key_bytes, kLongKey)};
  }

  // Field by field, or g++ first shifts and masks them together.
  char* Write(char* to) const {
    return Store(Store(Store(to, prefix), offset), partition_and_key_bytes);
  }

  std::uint32_t partition() const { return partition_and_key_bytes >> 12; }
  std::uint32_t capped_key_bytes() const { return partition_and_key_bytes & kLongKey; }

  std::string_view Key(const char* records) const {
    Record record;
    ReadRecord(records + offset, record);
    return record.key();
  }

  std::size_t KeyBytes(const char* records) const {
    return capped_key_bytes() < kLongKey ? capped_key_bytes() : Key(records).size();
  }
};
static_assert(sizeof(SortEntry) == 16);

}  // namespace spillway::detail
