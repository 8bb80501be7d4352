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
  return job.combines_pairs && job.fold != nullptr && job.value_bytes > 8;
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
  std::fill_n(to, records.size() * value_bytes, 0);
  for (Record& record : records) {
    // The copy also takes what follows the value.
    std::fill_n(CopyPadded(to, record.value()), 16, 0);
    record.value_data = to;
    record.value_bytes = static_cast<std::uint32_t>(value_bytes);
    to += value_bytes;
  }
}

}  // namespace spillway::detail
