// Running totals are mostly small numbers in wide cells. So where a job's values have one size,
// runs hold them without their trailing zero bytes.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include <spillway/byte_buffer.h>
#include <spillway/detail/engine.h>

namespace spillway::detail {

// A single word is not worth it.
inline bool TrimsValues(const JobOps& job) {
  return job.combine != nullptr && job.fold != nullptr && job.value_bytes > 8;
}

// The values have at least eight bytes.
inline void TrimValues(std::span<Record> records) {
  for (Record& record : records) {
    std::size_t end = record.value_bytes;
    std::uint64_t last = Load<std::uint64_t>(record.value_data + end - 8);
    for (; last == 0 && end >= 16; last = Load<std::uint64_t>(record.value_data + end - 8))
      end -= 8;
    record.value_bytes = static_cast<std::uint32_t>(end - std::countl_zero(last | 1) / 8);
  }
}

// Moves the padded values to `space`, at their full size.
inline void RestoreValues(std::span<Record> records, std::size_t value_bytes, ByteBuffer& space) {
  char* to = space.Reserve(records.size() * value_bytes);
  for (Record& record : records) {
    const char* const from = record.value_data;
    const std::size_t stored_bytes = record.value_bytes;
    for (std::size_t at = 0; at < value_bytes; at += 8) {
      const std::size_t begin = std::min(at, stored_bytes);
      Store(to + at, BigEndian(LoadPrefix(from + begin, stored_bytes - begin)));
    }
    record.value_data = to;
    record.value_bytes = static_cast<std::uint32_t>(value_bytes);
    to += value_bytes;
  }
}

}  // namespace spillway::detail
