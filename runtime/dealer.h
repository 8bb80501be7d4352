#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include <spillway/detail/record.h>

#include "pages.h"

namespace spillway::detail {

// Deals records into buckets by a hash of their keys, and passes on each bucket's in batches. Use
// from one thread at a time.
class Dealer {
 public:
  // With so many, a bucket of ten million keys stays in the L2 cache (chosen with the race's top).
  static constexpr std::size_t kBuckets = 1024;
  static constexpr std::size_t kBatchBytes = kKiB;  // Unless one record is larger.
  static constexpr std::size_t kMemoryBytes = kBuckets * (kBatchBytes + kPaddingBytes);

  // Takes padded, packed records.
  using Consume = std::function<void(std::size_t bucket, std::string_view packed)>;

  // All of a job's dealers need the same seed.
  Dealer(std::uint64_t seed, Consume consume);

  void Add(std::span<const Record> records);
  // Begins with that bucket.
  void Drain(std::size_t first_bucket = 0);
  void Discard() { used_bytes_ = {}; }

 private:
  char* SpaceOf(std::size_t bucket) const {
    return memory_.data() + bucket * (kBatchBytes + kPaddingBytes);
  }
  void Flush(std::size_t bucket);

  std::uint64_t seed_;
  Consume consume_;
  Pages memory_{kMemoryBytes};
  std::array<std::uint16_t, kBuckets> used_bytes_{};
};

}  // namespace spillway::detail
