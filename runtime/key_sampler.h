#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/detail/engine.h>
#include <spillway/profile.h>

namespace spillway::detail {

// A bounded random sample of the keys that one worker's mappers emit.
class KeySampler {
 public:
  KeySampler(const JobOps& job, std::size_t slot, std::size_t workers, std::uint64_t input_bytes);

  bool IsDueWithin(std::size_t records) const { return records_to_pass_ < records; }
  // Walks `packed` only if one of its `records` is due.
  void Observe(std::string_view packed, std::size_t records);

  static std::vector<Profile::HotKey> HotKeys(std::span<const KeySampler* const> samplers);

 private:
  struct Sample {
    std::uint64_t hash;
    std::string text;
  };

  std::uint64_t RecordsToPass();
  void Take(std::string_view key);

  const JobOps& job_;
  std::size_t max_samples_;
  std::mt19937_64 random_;
  std::uint64_t records_per_sample_;
  std::uint64_t records_to_pass_;
  std::vector<Sample> samples_;
};

}  // namespace spillway::detail
