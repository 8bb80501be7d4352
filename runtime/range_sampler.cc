#include "range_sampler.h"

#include <algorithm>
#include <iterator>
#include <string_view>
#include <utility>

#include "hash.h"
#include "quicksort.h"

namespace spillway::detail {
namespace {

// With 400 keys for each, a part's size is typically within 5% of the mean.
constexpr std::size_t kKeysPerPartition = 400;
constexpr std::size_t kMaxSampleKeys = 40'000;
constexpr std::size_t kMaxCutBytes = 256;

}  // namespace

RangeSampler::RangeSampler(const JobOps& job, std::uint32_t partitions)
    : job_(job),
      order_(job.order),
      partitions_(partitions),
      sample_size_(std::max<std::size_t>(std::min(partitions * kKeysPerPartition, kMaxSampleKeys),
                                         partitions)) {}

std::uint64_t RangeSampler::HashOf(const Record& record) const {
  if (order_.same_group == nullptr || job_.extend_keys != nullptr) return Hash(record.key());
  std::uint32_t of_group = 0;
  job_.partition(job_.job, {&record, 1}, Partitioner::kHash, UINT32_MAX, &of_group);
  return of_group;
}

void RangeSampler::Observe(std::span<const Record> records) {
  const bool can_shorten = order_.is_bytewise() && order_.same_group == nullptr;
  const std::uint64_t largest_hash = largest_hash_.load(std::memory_order_relaxed);
  std::vector<std::pair<std::uint64_t, std::string_view>> candidates;
  for (const Record& record : records) {
    if (record.repeats_key() && order_.is_bytewise()) continue;
    const std::uint64_t hash = HashOf(record);
    if (hash > largest_hash) continue;
    candidates.emplace_back(hash,
                            record.key().substr(0, can_shorten ? kMaxCutBytes : record.key_bytes));
  }
  if (candidates.empty()) return;

  const std::scoped_lock lock(mutex_);
  for (const auto& [hash, key] : candidates) Keep(hash, key);
}

void RangeSampler::Add(const Sample& more) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [hash, key] : more) {
    if (hash <= largest_hash_) Keep(hash, key);
  }
}

void RangeSampler::Keep(std::uint64_t hash, std::string_view key) {
  // Of two groups with one hash, the same one is kept whichever came first.
  std::string& kept = sample_.try_emplace(hash, key).first->second;
  if (order_.Compare(key, kept) < 0) kept = key;
  if (sample_.size() <= sample_size_) return;
  sample_.erase(std::prev(sample_.end()));
  largest_hash_.store(sample_.rbegin()->first, std::memory_order_relaxed);
}

std::vector<std::string> RangeSampler::Cuts() const {
  std::vector<std::string_view> keys;
  keys.reserve(sample_.size());
  for (const auto& [hash, key] : sample_) keys.emplace_back(key);
  Quicksort(std::span(keys),
            [&](std::string_view a, std::string_view b) { return order_.Compare(a, b) < 0; });

  std::vector<std::string> cuts;
  for (std::size_t partition = 1; partition < partitions_ && !keys.empty(); ++partition) {
    cuts.emplace_back(keys[partition * keys.size() / partitions_]);
  }
  return cuts;
}

}  // namespace spillway::detail
