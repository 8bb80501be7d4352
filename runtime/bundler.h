#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <spillway/byte_buffer.h>
#include <spillway/detail/record.h>

#include "dealer.h"
#include "fold_layout.h"

namespace spillway::detail {

// Where keys may come in any order, records are not sorted. They are dealt into buckets, and a
// bucket's records go on in bundles: the key of a bundle is its bucket, and its value is packed
// records with trimmed values. UnbundledStream combines each bucket. Use from one thread at a time.
class Bundler {
 public:
  // `consume` takes each bundle. All of a job's bundlers need the same seed.
  Bundler(std::size_t value_bytes, std::uint64_t seed, ConsumePacked consume);

  // Alters the records.
  void Add(std::span<Record> records);
  void Drain() { dealer_.Drain(); }
  void Discard() { dealer_.Discard(); }

 private:
  void PassOn(std::size_t bucket, std::string_view packed);

  bool trims_values_;
  ConsumePacked consume_;
  ByteBuffer bundle_;
  Dealer dealer_;
};

}  // namespace spillway::detail
