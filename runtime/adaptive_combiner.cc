#include "adaptive_combiner.h"

#include <algorithm>
#include <bit>
#include <random>
#include <utility>

namespace spillway::detail {
namespace {

// Every worker's fixed share covers this much.
constexpr std::uint64_t kFreeTableBytes = kMiB;
// A table this small stays in the L2 cache, so it is kept sparse to avoid collisions.
constexpr std::size_t kSparseTableBytes = 512 * kKiB;
constexpr std::size_t kFirstKeySpaceBytes = 64 * kKiB;
constexpr std::size_t kMaxKeySpaceBytes = 8 * kMiB;

// A probe costs about a third of what sorting and merging the record would.
constexpr double kUsefulHitRate = 0.3;
// A table that is no use is tried again after 8, 16, ... times as much input as it took to tell.
constexpr std::uint64_t kFirstBypassFactor = 8;
constexpr std::uint64_t kMaxBypassFactor = 64;

std::uint64_t RandomSeed() {
  static const std::uint64_t seed = [] {
    std::random_device random;
    return std::uint64_t{random()} << 32 | random();
  }();
  return seed;
}

}  // namespace

AdaptiveCombiner::AdaptiveCombiner(JobState& job, std::size_t key_bytes,
                                   std::function<void(std::string_view)> drain)
    : job_(job),
      drain_(std::move(drain)),
      table_({key_bytes, job.ops.value_bytes, job.ops.job, job.ops.fold}, RandomSeed()),
      lease_(job.session.budget->Take(0)) {}

std::optional<std::size_t> AdaptiveCombiner::Absorb(std::string_view batch) {
  if (batch.size() > CombineTable::kMaxBatchBytes) return std::nullopt;
  if (bypass_bytes_ != 0 || !MakeRoom(batch.size())) {
    bypass_bytes_ -= std::min<std::uint64_t>(bypass_bytes_, batch.size());
    return std::nullopt;
  }
  const std::size_t old_size = table_.size();
  const std::size_t records = table_.Absorb(batch);
  for (Tally* tally : {&since_growth_, &since_drain_}) {
    tally->records += records;
    tally->keys += table_.size() - old_size;
  }
  bytes_since_drain_ += batch.size();
  return records;
}

void AdaptiveCombiner::Drain() {
  counters_.combine_input_records += since_drain_.records;
  counters_.combine_output_records += since_drain_.keys;
  Empty(drain_);
}

void AdaptiveCombiner::Discard() {
  Empty([](std::string_view) {});
}

void AdaptiveCombiner::Empty(const std::function<void(std::string_view)>& consume) {
  table_.Drain(consume);
  since_growth_ = since_drain_ = {};
  bytes_since_drain_ = used_key_spaces_ = 0;
}

bool AdaptiveCombiner::HasSlots(std::size_t batch_bytes) const {
  const std::size_t slots_per_key = slots_.size() <= kSparseTableBytes ? 8 : 2;
  return table_.size() * slots_per_key <= table_.slot_count() &&
         table_.size() + table_.MaxRecordsIn(batch_bytes) <= table_.slot_count() / 4 * 3;
}

bool AdaptiveCombiner::MakeRoom(std::size_t batch_bytes) {
  const auto try_for_room = [&] {
    while (!HasSlots(batch_bytes)) {
      const std::size_t least = std::bit_ceil(2 * table_.MaxRecordsIn(batch_bytes));
      if (!IsWorthGrowing() || !TryGrowSlots(std::max(least, 2 * table_.slot_count())))
        return false;
    }
    return !table_.has_long_keys() || table_.free_key_bytes() >= batch_bytes || TryAddKeySpace();
  };
  if (try_for_room()) return true;

  const bool was_useful =
      std::max(since_drain_.hit_rate(), since_growth_.hit_rate()) >= kUsefulHitRate;
  bypass_factor_ =
      was_useful ? 0 : std::clamp(2 * bypass_factor_, kFirstBypassFactor, kMaxBypassFactor);
  bypass_bytes_ = bypass_factor_ * bytes_since_drain_;
  Drain();
  return was_useful && try_for_room();
}

bool AdaptiveCombiner::IsWorthGrowing() const {
  const double hit_rate = since_growth_.hit_rate();
  if (slots_.size() <= kFreeTableBytes || hit_rate >= kUsefulHitRate) return true;
  if (hit_rate == 0) return false;

  // If keys are drawn evenly, the few hits so far tell how many there are. The table pays off
  // later if they would all fit, and the input still to come repeats them.
  const auto held_on_average = static_cast<double>(table_.size() - since_growth_.keys / 2);
  const double keys = held_on_average / hit_rate;
  const double bytes =
      keys * static_cast<double>(table_bytes_) / static_cast<double>(table_.size());
  const std::optional<double> remaining = job_.session.progress.remaining_ratio();
  const auto seen = static_cast<double>(counters_.combine_input_records + since_drain_.records);
  return bytes <= static_cast<double>(job_.plan.table_bytes) &&
         (!remaining || seen * *remaining >= 3 * keys);
}

bool AdaptiveCombiner::TryLease(std::uint64_t more_bytes) {
  const std::uint64_t needed =
      std::max(table_bytes_ + more_bytes, kFreeTableBytes) - kFreeTableBytes;
  if (needed > job_.plan.table_bytes) return false;
  if (needed > lease_.bytes()) {
    if (!job_.session.budget->TryTake(needed - lease_.bytes())) return false;
    lease_.Resize(needed);
  }
  table_bytes_ += more_bytes;
  return true;
}

bool AdaptiveCombiner::TryGrowSlots(std::size_t slot_count) {
  if (!TryLease(slot_count * table_.slot_bytes())) return false;
  Pages larger(slot_count * table_.slot_bytes(), Pages::Fill::kZeros);
  table_.MoveTo(larger.data(), slot_count);
  table_bytes_ -= slots_.size();
  slots_ = std::move(larger);
  lease_.Resize(std::max(table_bytes_, kFreeTableBytes) - kFreeTableBytes);
  since_growth_ = {};
  return true;
}

bool AdaptiveCombiner::TryAddKeySpace() {
  if (used_key_spaces_ == key_spaces_.size()) {
    const std::size_t bytes =
        std::clamp(std::bit_floor(table_bytes_ / 4), kFirstKeySpaceBytes, kMaxKeySpaceBytes);
    if (!TryLease(bytes)) return false;
    key_spaces_.emplace_back(bytes);
  }
  const Pages& space = key_spaces_[used_key_spaces_++];
  table_.AddKeySpace({space.data(), space.size()});
  return true;
}

}  // namespace spillway::detail
