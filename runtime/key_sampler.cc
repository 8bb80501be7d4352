#include "key_sampler.h"

#include <algorithm>
#include <functional>
#include <unordered_map>

#include "hash.h"

namespace spillway::detail {
namespace {

// Over all workers. A share of 10% is then known to within about one point.
constexpr std::size_t kMaxSamples = 4096;
constexpr std::size_t kMinWorkerSamples = 64;
constexpr std::uint64_t kLikelyRecordBytes = 256;
// Records have to be walked one by one, and a near one serves as well as the one that is due.
constexpr std::uint64_t kMaxSteps = 32;

constexpr std::size_t kMaxKeyBytes = 200;
constexpr std::size_t kMaxHotKeys = 10;
// Among many equally likely keys, some are drawn a few times by chance.
constexpr std::size_t kMinHotSamples = 8;

}  // namespace

KeySampler::KeySampler(const JobOps& job, std::size_t slot, std::size_t workers,
                       std::uint64_t input_bytes)
    : job_(job),
      max_samples_(std::max(kMaxSamples / workers, kMinWorkerSamples)),
      random_(slot),
      records_per_sample_(input_bytes / kLikelyRecordBytes / kMaxSamples + 1),
      records_to_pass_(RecordsToPass()) {}

std::uint64_t KeySampler::RecordsToPass() {
  if (records_per_sample_ == 1) return 0;
  const double chance = 1 / static_cast<double>(records_per_sample_);
  return std::geometric_distribution<std::uint64_t>(chance)(random_);
}

void KeySampler::Observe(std::string_view packed, std::size_t records) {
  const char* at = packed.data();
  while (records_to_pass_ < records) {
    Record record;
    for (std::uint64_t i = 0; i <= records_to_pass_ % kMaxSteps; ++i) at = ReadRecord(at, record);
    records -= records_to_pass_ + 1;
    Take(record.key());
    records_to_pass_ = RecordsToPass();
  }
  records_to_pass_ -= records;
}

void KeySampler::Take(std::string_view key) {
  samples_.push_back({Hash(key), job_.key_text(key).substr(0, kMaxKeyBytes)});
  if (samples_.size() < max_samples_) return;
  std::erase_if(samples_, [&](const Sample&) { return random_() % 2 == 0; });
  records_per_sample_ *= 2;
}

std::vector<Profile::HotKey> KeySampler::HotKeys(std::span<const KeySampler* const> samplers) {
  struct Tally {
    const std::string* text = nullptr;
    std::size_t samples = 0;
    double records = 0;
  };
  std::unordered_map<std::uint64_t, Tally> tallies;
  double records = 0;
  bool saw_all = true;
  for (const KeySampler* sampler : samplers) {
    const auto weight = static_cast<double>(sampler->records_per_sample_);
    saw_all &= sampler->records_per_sample_ == 1;
    for (const Sample& sample : sampler->samples_) {
      Tally& tally = tallies[sample.hash];
      tally = {&sample.text, tally.samples + 1, tally.records + weight};
      records += weight;
    }
  }
  std::vector<Profile::HotKey> keys;
  for (const auto& [hash, tally] : tallies) {
    if (tally.samples < (saw_all ? 2 : kMinHotSamples)) continue;
    keys.push_back({*tally.text, tally.records / records});
  }
  std::ranges::sort(keys, [](const Profile::HotKey& a, const Profile::HotKey& b) {
    return a.share != b.share ? a.share > b.share : a.key < b.key;
  });
  keys.resize(std::min(keys.size(), kMaxHotKeys));
  return keys;
}

}  // namespace spillway::detail
