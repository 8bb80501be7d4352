#include "dealer.h"

#include <utility>

#include <spillway/byte_buffer.h>

#include "hash.h"

namespace spillway::detail {

Dealer::Dealer(std::uint64_t seed, Consume consume) : seed_(seed), consume_(std::move(consume)) {}

void Dealer::Add(std::span<const Record> records) {
  const std::uint64_t seed = seed_;
  std::array<std::uint16_t, kBatchRecords> buckets;
  for (std::size_t index = 0; index < records.size(); ++index) {
    const std::size_t bucket = buckets[index] = Hash(records[index].key(), seed) % kBuckets;
    Prefetch(SpaceOf(bucket) + used_bytes_[bucket] + 32);
  }
  for (std::size_t index = 0; index < records.size(); ++index) {
    const std::size_t bucket = buckets[index];
    const Record& record = records[index];
    const std::size_t bytes = StoredBytes(record);
    if (used_bytes_[bucket] + bytes > kBatchBytes) [[unlikely]] {
      Flush(bucket);
      if (bytes > kBatchBytes) {
        ByteBuffer alone;
        alone.SetEnd(WriteRecord(alone.Reserve(bytes), record));
        consume_(bucket, alone.view());
        continue;
      }
    }
    WriteRecord(SpaceOf(bucket) + used_bytes_[bucket], record);
    used_bytes_[bucket] += bytes;
  }
}

void Dealer::Drain(std::size_t first_bucket) {
  for (std::size_t step = 0; step < kBuckets; ++step) Flush((first_bucket + step) % kBuckets);
}

void Dealer::Flush(std::size_t bucket) {
  const std::size_t bytes = std::exchange(used_bytes_[bucket], 0);
  if (bytes != 0) consume_(bucket, {SpaceOf(bucket), bytes});
}

}  // namespace spillway::detail
