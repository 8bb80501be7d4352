// The order of records, shared by the sort, the merge and the slicer.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <spillway/detail/record.h>

namespace spillway::detail {

// Reads a record and, if runs have one, its order. Returns their end.
inline const char* ReadRunRecord(const char* from, std::size_t order_bytes, Record& record) {
  from = ReadRecord(from, record);
  if (order_bytes != 0) record.order_and_shared |= Load<std::uint64_t>(from) << 8;
  return from + order_bytes;
}

// Orders records whose keys compare equal: by input position, then, as a comparator may call
// different keys equal, by their bytes.
inline int CompareTied(const KeyOrder& order, const Record& a, const Record& b) {
  if (a.order() != b.order()) return a.order() < b.order() ? -1 : 1;
  return order.is_bytewise() ? 0 : a.key().compare(b.key());
}

inline int CompareRecords(const KeyOrder& order, const Record& a, const Record& b) {
  const int by_key = order.Compare(a.key(), b.key());
  return by_key != 0 ? by_key : CompareTied(order, a, b);
}

// Record::shared() of two keys in byte order with a common prefix of `common_bytes`.
inline std::uint8_t SharedColumns(std::string_view a, std::string_view b,
                                  std::size_t common_bytes) {
  if (common_bytes == std::max(a.size(), b.size())) return kSameKey;
  const auto counted_bytes =
      static_cast<std::uint16_t>(std::min(common_bytes, kMaxSharedColumns * kColumnBytes));
  return static_cast<std::uint8_t>(counted_bytes / unsigned{kColumnBytes});
}

// Record::shared() for `key` when it follows `previous`. Both are padded.
inline std::uint8_t SharedColumns(const KeyOrder& order, std::string_view previous,
                                  std::string_view key) {
  if (order.is_bytewise()) return SharedColumns(previous, key, CommonPrefix(previous, key));
  return order.Compare(previous, key) == 0 ? kSameKey : 0;
}

}  // namespace spillway::detail
