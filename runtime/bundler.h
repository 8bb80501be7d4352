#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <spillway/byte_buffer.h>
#include <spillway/detail/record.h>

#include "fold_layout.h"
#include "pages.h"

namespace spillway::detail {

// Where keys may come in any order, records are not sorted. A hash deals them into buckets, and a
// bucket's records go on in bundles: the key of a bundle is its bucket, and its value is packed
// records with trimmed values. UnbundledStream combines each bucket. Use from one thread at a time.
class Bundler {
 public:
  // With so many, a bucket of ten million keys stays in the L2 cache (chosen with the race's top).
  static constexpr std::size_t kBuckets = 1024;
  static constexpr std::size_t kBundleBytes = kKiB;
  static constexpr std::size_t kMemoryBytes = kBuckets * (kBundleBytes + kPaddingBytes);

  // `consume` takes each bundle. All of a job's bundlers need the same seed.
  Bundler(std::size_t value_bytes, std::uint64_t seed, ConsumePacked consume);

  void Add(std::span<const Record> records);
  void Drain();
  void Discard() { used_bytes_ = {}; }

 private:
  char* SpaceOf(std::size_t bucket) const {
    return memory_.data() + bucket * (kBundleBytes + kPaddingBytes);
  }
  void Flush(std::size_t bucket);
  void PassOn(std::size_t bucket, std::string_view packed);

  bool trims_values_;
  std::uint64_t seed_;
  ConsumePacked consume_;
  ByteBuffer bundle_;
  Pages memory_{kMemoryBytes};
  std::array<std::uint16_t, kBuckets> used_bytes_{};
};

}  // namespace spillway::detail
