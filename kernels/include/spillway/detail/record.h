// The one record layout, used in emit buffers, the combine table, the ring and runs:
//
//   u16 key bytes | u8 value bytes | u8 shared columns | key | value
//
// If either length does not fit, the value byte is 255 and two u32 lengths follow the header.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include <spillway/detail/bytes.h>

namespace spillway::detail {

// In place of a size that differs from record to record.
inline constexpr std::size_t kVariableBytes = std::numeric_limits<std::size_t>::max();

inline constexpr std::size_t kShortHeaderBytes = 4;
inline constexpr std::size_t kLongHeaderBytes = 12;
inline constexpr std::uint32_t kLongHeaderMark = 255;

// In a sorted sequence each record knows how many leading columns of its key equal those of the
// key before it. That is what lets the merge compare one integer per match (loser_tree.h).
inline constexpr std::size_t kColumnBytes = 6;
inline constexpr std::uint8_t kMaxSharedColumns = 254;
inline constexpr std::uint8_t kSameKey = 255;

// A view of a record in a padded buffer. It has no initialisers, so that a batch costs nothing
// until it is filled.
struct Record {
  const char* key_data;
  const char* value_data;
  std::uint32_t key_bytes;
  std::uint32_t value_bytes;
  // Input position (high 56 bits; zero when ties are invisible) and shared columns (low 8 bits).
  std::uint64_t order_and_shared;

  std::string_view key() const { return {key_data, key_bytes}; }
  std::string_view value() const { return {value_data, value_bytes}; }
  std::uint64_t order() const { return order_and_shared >> 8; }
  std::uint8_t shared() const { return static_cast<std::uint8_t>(order_and_shared); }
  bool repeats_key() const { return shared() == kSameKey; }

  void set_order(std::uint64_t order) { order_and_shared = order << 8 | shared(); }
  void set_shared(std::uint8_t shared) { order_and_shared = order() << 8 | shared; }
};
static_assert(sizeof(Record) == 32);

inline std::size_t HeaderBytes(std::size_t key_bytes, std::size_t value_bytes) {
  return key_bytes <= 0xFFFF && value_bytes < kLongHeaderMark ? kShortHeaderBytes
                                                              : kLongHeaderBytes;
}

inline std::size_t StoredBytes(const Record& record) {
  return HeaderBytes(record.key_bytes, record.value_bytes) + record.key_bytes + record.value_bytes;
}

// Keys and values, without their headers.
inline std::size_t PayloadBytes(std::span<const Record> records) {
  std::size_t bytes = 0;
  for (const Record& record : records) bytes += std::size_t{record.key_bytes} + record.value_bytes;
  return bytes;
}

// Returns where the key goes.
inline char* WriteHeader(char* to, std::size_t key_bytes, std::size_t value_bytes,
                         std::uint32_t shared = 0) {
  if (HeaderBytes(key_bytes, value_bytes) == kShortHeaderBytes) [[likely]] {
    return Store(to, static_cast<std::uint32_t>(key_bytes | value_bytes << 16) | shared << 24);
  }
  to = Store(to, kLongHeaderMark << 16 | shared << 24);
  to = Store(to, static_cast<std::uint32_t>(key_bytes));
  return Store(to, static_cast<std::uint32_t>(value_bytes));
}

// Both return the record's end.
inline char* WriteRecord(char* to, Record record) {
  to = CopyPadded(WriteHeader(to, record.key_bytes, record.value_bytes, record.shared()),
                  record.key());
  return record.value_bytes == 0 ? to : CopyPadded(to, record.value());
}

inline const char* ReadRecord(const char* from, Record& record) {
  std::uint32_t key_bytes = Load<std::uint16_t>(from);
  std::uint32_t value_bytes = Load<std::uint8_t>(from + 2);
  const char* key = from + kShortHeaderBytes;
  if (value_bytes == kLongHeaderMark) [[unlikely]] {
    key_bytes = Load<std::uint32_t>(from + 4);
    value_bytes = Load<std::uint32_t>(from + 8);
    key = from + kLongHeaderBytes;
  }
  record = {key, key + key_bytes, key_bytes, value_bytes, Load<std::uint8_t>(from + 3)};
  return key + key_bytes + value_bytes;
}

// Records travel between stages in batches of at most this many, which fit the L1 cache.
inline constexpr std::size_t kBatchRecords = 256;

// Takes records off the front of `packed` until the batch is full, and returns those.
inline std::span<Record> ReadBatch(std::string_view& packed,
                                   std::array<Record, kBatchRecords>& batch) {
  const char* at = packed.data();
  const char* const end = at + packed.size();
  std::size_t count = 0;
  while (at != end && count != batch.size()) at = ReadRecord(at, batch[count++]);
  packed = {at, end};
  return std::span(batch).first(count);
}

// Calls visit(std::span<Record>) for the packed records, a batch at a time. Returns their number.
template <class Visit>
std::size_t ForEachBatch(std::string_view packed, Visit&& visit) {
  std::array<Record, kBatchRecords> batch;
  std::size_t total = 0;
  while (!packed.empty()) {
    const std::span<Record> records = ReadBatch(packed, batch);
    visit(records);
    total += records.size();
  }
  return total;
}

// A sorted sequence of records. Use from one thread at a time.
class RecordStream {
 public:
  virtual ~RecordStream() = default;

  // Returns the next records, or an empty span at the end. The caller may alter the span; the
  // bytes it refers to stay valid until the next call.
  virtual std::span<Record> NextBatch() = 0;
};

// One step of a combiner over values of a fixed size: *into = combine(*into, *from).
struct Fold {
  char* into;
  const char* from;
};

// How a job orders and groups its encoded keys.
struct KeyOrder {
  const void* job = nullptr;
  // Negative, zero or positive. Null means byte order.
  int (*compare)(const void* job, std::string_view a, std::string_view b) = nullptr;
  // Whether two keys go to the same reduce call. Null means that only equal keys do.
  bool (*same_group)(const void* job, std::string_view a, std::string_view b) = nullptr;

  bool is_bytewise() const { return compare == nullptr; }

  int Compare(std::string_view a, std::string_view b) const {
    return is_bytewise() ? a.compare(b) : compare(job, a, b);
  }

  bool SameGroup(std::string_view a, std::string_view b) const {
    return same_group != nullptr ? same_group(job, a, b) : Compare(a, b) == 0;
  }
};

}  // namespace spillway::detail
