// What the tables that fold records have in common.
#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <functional>
#include <span>
#include <string_view>
#include <utility>

#include <spillway/detail/record.h>

namespace spillway::detail {

// The records of a job whose values have a fixed size, and its combiner.
struct FoldLayout {
  // Batches and values are no larger than this.
  static constexpr std::size_t kMaxBatchBytes = 32 << 10;
  static constexpr std::size_t kMaxValueBytes = 1 << 10;

  std::size_t key_bytes = kVariableBytes;
  std::size_t value_bytes = 0;
  const void* job = nullptr;
  void (*fold)(const void* job, std::span<const Fold> folds) = nullptr;

  std::size_t header_bytes() const { return HeaderBytes(0, value_bytes); }
  // Needs keys of a fixed size.
  std::size_t record_bytes() const { return header_bytes() + key_bytes + value_bytes; }

  void FoldAll(std::span<const Fold> folds) const {
    if (value_bytes != 0) fold(job, folds);
  }
};

// Copies a padded value, rounded up to whole words.
inline void CopyTotal(char* to, const char* from, std::size_t value_bytes) {
  for (std::size_t at = 0; at < value_bytes; at += 8) {
    std::memcpy(to + at, from + at, 8);
    asm("");  // Or the loop becomes a call, which costs more than the usual single word.
  }
}

// Takes padded, packed records.
using ConsumePacked = std::function<void(std::string_view)>;

// Gathers the records that leave a table into batches. A key has at most 16 bytes.
class DrainBuffer {
 public:
  explicit DrainBuffer(const ConsumePacked& consume) : consume_(consume) {}

  char* begin() { return bytes_.data(); }

  // Given the end of the records so far, returns where the next one goes.
  char* Next(char* end) { return end < begin() + kFlushBytes ? end : Flush(end); }

  char* Flush(char* end) {
    if (end != begin()) consume_({begin(), end});
    return begin();
  }

 private:
  static constexpr std::size_t kFlushBytes = 8 << 10;

  const ConsumePacked& consume_;
  std::array<char, kFlushBytes + kLongHeaderBytes + 16 + FoldLayout::kMaxValueBytes + kPaddingBytes>
      bytes_;
};

}  // namespace spillway::detail
