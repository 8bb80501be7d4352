#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/detail/engine.h>

namespace spillway::detail {

// Chooses the keys between range partitions. The sample is the distinct keys with the smallest
// hashes, so it depends on nothing but the set of keys, and needs no extra pass over the input.
// Under GroupBy it is the distinct groups, as a group's keys may depend on how they were combined.
class RangeSampler {
 public:
  RangeSampler(const JobOps& job, std::uint32_t partitions);

  // Any thread may call this.
  void Observe(std::span<const Record> records);

  // Keys by their hashes. Adding the samples of some records is like observing them.
  using Sample = std::map<std::uint64_t, std::string>;
  const Sample& sample() const { return sample_; }
  void Add(const Sample& more);

  // The first key of every partition but the first, or none if there were no keys.
  std::vector<std::string> Cuts() const;

 private:
  std::uint64_t HashOf(const Record& record) const;
  void Keep(std::uint64_t hash, std::string_view key);

  const JobOps& job_;
  KeyOrder order_;
  std::uint32_t partitions_;
  std::size_t sample_size_;
  std::atomic<std::uint64_t> largest_hash_ = UINT64_MAX;
  std::mutex mutex_;
  Sample sample_;
};

}  // namespace spillway::detail
