#include "bundler.h"

#include <algorithm>
#include <utility>

#include "hash.h"
#include "trimmed_values.h"

namespace spillway::detail {

Bundler::Bundler(std::size_t value_bytes, std::uint64_t seed, ConsumePacked consume)
    : trims_values_(value_bytes >= sizeof(std::uint64_t)),
      seed_(seed),
      consume_(std::move(consume)) {}

void Bundler::Add(std::span<const Record> records) {
  const std::uint64_t seed = seed_;
  std::array<std::uint16_t, kBatchRecords> buckets;
  for (std::size_t index = 0; index < records.size(); ++index) {
    const std::size_t bucket = buckets[index] = Hash(records[index].key(), seed) % kBuckets;
    Prefetch(SpaceOf(bucket) + used_bytes_[bucket] + 32);
  }
  for (std::size_t index = 0; index < records.size(); ++index) {
    const std::size_t bucket = buckets[index];
    Record record = records[index];
    if (trims_values_) TrimValues({&record, 1});
    const std::size_t bytes = StoredBytes(record);
    if (used_bytes_[bucket] + bytes > kBundleBytes) [[unlikely]] {
      Flush(bucket);
      if (bytes > kBundleBytes) {
        ByteBuffer alone;
        alone.SetEnd(WriteRecord(alone.Reserve(bytes), record));
        PassOn(bucket, alone.view());
        continue;
      }
    }
    WriteRecord(SpaceOf(bucket) + used_bytes_[bucket], record);
    used_bytes_[bucket] += bytes;
  }
}

void Bundler::Drain() {
  for (std::size_t bucket = 0; bucket < kBuckets; ++bucket) Flush(bucket);
}

void Bundler::Flush(std::size_t bucket) {
  const std::size_t bytes = std::exchange(used_bytes_[bucket], 0);
  if (bytes != 0) PassOn(bucket, {SpaceOf(bucket), bytes});
}

void Bundler::PassOn(std::size_t bucket, std::string_view packed) {
  const auto key = static_cast<std::uint16_t>(bucket);
  bundle_.Truncate(0);
  char* const to = bundle_.Reserve(kLongHeaderBytes + sizeof key + packed.size());
  bundle_.SetEnd(Copy(Store(WriteHeader(to, sizeof key, packed.size()), key), packed));
  consume_(bundle_.view());
  if (packed.size() > kBundleBytes) bundle_ = ByteBuffer();
}

}  // namespace spillway::detail
