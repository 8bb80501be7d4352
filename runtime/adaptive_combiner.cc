#include "adaptive_combiner.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "dealer.h"
#include "random_seed.h"

namespace spillway::detail {
namespace {

// Every worker's fixed share covers this much.
constexpr std::uint64_t kFreeTableBytes = kMiB;
// A table this small stays in the L2 cache, so it is kept sparse to avoid collisions.
constexpr std::size_t kSparseTableBytes = 512 * kKiB;
// New memory costs more than the collisions of a few records, so sparseness has to be earned.
constexpr std::uint64_t kSeenBytesPerSparseByte = 32;
// A table this small stays in the L3 cache, so it grows for any duplicates worth removing.
constexpr std::size_t kCachedTableBytes = 8 * kMiB;
// A forecast may be wrong, so a table grows to at most this many times its next size.
constexpr std::size_t kMaxLeap = 8;
constexpr std::size_t kMaxKeySpaceBytes = 8 * kMiB;

// Clearing, moving and draining a place costs about as much as so many records in a shared table.
constexpr double kRecordsPerUnsharedPlace = 4;
// Duplicates show in the shared tables only once many workers have passed on their keys.
constexpr std::uint64_t kEagerSharedBytesPerWorker = 4 * kMiB;

// A table that is no use is tried again after 8, 16, ... times as much input as it took to tell.
constexpr std::uint64_t kFirstBypassFactor = 8;
constexpr std::uint64_t kMaxBypassFactor = 64;

// A dense table may have this many places for each key, which is twice a hash table's memory.
constexpr double kDensePlacesPerKey = 8;
constexpr double kFreeDensePlaces = 4096;
constexpr std::size_t kDenseSampleKeys = 512;
constexpr std::size_t kMinUnitedKeys = 8192;

}  // namespace

AdaptiveCombiner::Limits AdaptiveCombiner::LimitsFor(const MapPlan& plan, Role role) {
  if (role == Role::kShared) {
    return {.eager_bytes = plan.workers * kEagerSharedBytesPerWorker / Dealer::kBuckets,
            .max_bytes = plan.shared_table_bytes,
            .leases_stranded_bytes = true};
  }
  const bool has_others = plan.shared_table_bytes != 0;
  return {.unleased_bytes = kFreeTableBytes,
          .sparse_bytes = has_others ? kSparseTableBytes / 4 : kSparseTableBytes,
          .eager_bytes = kFreeTableBytes,
          .max_bytes = plan.table_bytes,
          .records_per_place = has_others ? kRecordsPerUnsharedPlace : 0,
          .may_be_dense = true};
}

AdaptiveCombiner::AdaptiveCombiner(JobState& job, const FoldLayout& layout, Role role,
                                   TotalFinder& finder, ConsumePacked drain,
                                   ConsumeDense drain_dense)
    : job_(job),
      layout_(layout),
      limits_(LimitsFor(job.plan, role)),
      finder_(finder),
      drain_(std::move(drain)),
      drain_dense_(std::move(drain_dense)),
      lease_(job.session.budget->Take(0)),
      table_(layout_, RandomSeed()) {}

std::optional<std::size_t> AdaptiveCombiner::Absorb(std::string_view batch) {
  if (batch.size() > FoldLayout::kMaxBatchBytes) return std::nullopt;
  seen_bytes_ += batch.size();
  if (dense_) {
    AbsorbDense(batch);
    return table_.MaxRecordsIn(batch.size());
  }
  const std::optional<std::size_t> records = AbsorbHashed(batch);
  if (records && limits_.may_be_dense && table_.has_number_keys() &&
      trend_.records() >= next_review_records_) {
    next_review_records_ = 2 * trend_.records();
    ConsiderDense();
  }
  return records;
}

ShortBatch AdaptiveCombiner::AbsorbShort(std::string_view batch) {
  if (!Admits(batch.size())) return {};
  const std::size_t old_size = table_.total_size();
  const ShortBatch absorbed = table_.AbsorbShort(batch);
  CountHashed(batch.size(), absorbed.records, old_size);
  seen_bytes_ += batch.size();
  return absorbed;
}

void AdaptiveCombiner::AbsorbDense(std::string_view batch) {
  const std::string_view outside = dense_->Absorb(batch, outside_dense_.Reserve(batch.size()));
  const std::size_t records = table_.MaxRecordsIn(batch.size() - outside.size());
  dense_records_ += records;
  counters_.combine_input_records += records;
  if (!outside.empty() && !AbsorbHashed(outside)) drain_(outside);
}

std::optional<std::size_t> AdaptiveCombiner::AbsorbHashed(std::string_view batch) {
  if (!Admits(batch.size())) {
    bypass_bytes_ -= std::min<std::uint64_t>(bypass_bytes_, batch.size());
    return std::nullopt;
  }
  const std::size_t old_size = table_.total_size();
  const std::size_t records = table_.Absorb(batch);
  CountHashed(batch.size(), records, old_size);
  return records;
}

bool AdaptiveCombiner::Admits(std::size_t batch_bytes) {
  const bool is_in_use = bypass_bytes_ == 0 && MakeRoom(batch_bytes);
  // Only the emit buffer can give back the emits of a skipped record.
  finder_.takes_short_records = is_in_use && !table_.has_number_keys() &&
                                !job_.plan.partitions_first &&
                                job_.session.options.max_skipped_records == 0;
  return is_in_use;
}

void AdaptiveCombiner::CountHashed(std::size_t bytes, std::size_t records, std::size_t old_size) {
  trend_.Add(records, table_.total_size() - old_size);
  hashed_bytes_ += bytes;
  counters_.combine_input_records += records;
}

void AdaptiveCombiner::CountFolded(std::uint64_t records) {
  counters_.combine_input_records += records;
  dense_records_ += records;
  seen_bytes_ += records * layout_.record_bytes();
}

void AdaptiveCombiner::Drain() {
  EmptyHashed(drain_);
  DrainDense();
}

void AdaptiveCombiner::Discard() {
  EmptyHashed([](std::string_view) {});
  DropDense();
}

void AdaptiveCombiner::EmptyHashed(const ConsumePacked& consume) {
  counters_.combine_output_records += table_.total_size();
  table_.Drain(consume);
  trend_ = {};
  hashed_bytes_ = dense_records_ = next_review_records_ = used_key_spaces_ = 0;
}

void AdaptiveCombiner::DrainDense() {
  if (!dense_) return;
  dense_->FoldWaiting();
  counters_.combine_output_records += dense_->size();
  drain_dense_(*dense_);
  DropDense();
}

void AdaptiveCombiner::HandOverDense(DenseUnion& to) {
  if (!dense_ || dense_->size() < kMinUnitedKeys) return;
  dense_->FoldWaiting();
  Lease lease = job_.session.budget->Take(dense_memory_.size());
  table_bytes_ -= lease.bytes();
  lease_.Resize(BytesToLease(0));
  to.Add({std::move(lease), std::move(dense_memory_), std::move(*dense_)});
  DropDense();
}

void AdaptiveCombiner::DropDense() {
  Free(dense_memory_);
  dense_.reset();
  UpdateFinder();
}

template <class Table>
bool AdaptiveCombiner::TryForSlots(Table& table, Pages& slots, std::size_t batch_bytes) {
  const std::size_t most_new_keys = table.MaxRecordsIn(batch_bytes);
  const std::uint64_t sparse_bytes =
      std::min(limits_.sparse_bytes, seen_bytes_ / kSeenBytesPerSparseByte);
  const auto has_slots = [&] {
    const std::size_t slots_per_key = slots.size() <= sparse_bytes ? 16 : 2;
    return table.size() * slots_per_key <= table.slot_count() &&
           table.size() + most_new_keys <= table.slot_count() / 4 * 3;
  };
  while (!has_slots()) {
    if (!IsWorthGrowing(table.slot_count())) return false;
    const std::size_t least = std::max(std::bit_ceil(2 * most_new_keys), 2 * table.slot_count());
    std::size_t count = std::clamp(ForeseenSlots(table.size()), least, kMaxLeap * least);
    for (; !TryLease(count * table.slot_bytes()); count /= 2) {
      if (count == least) return false;
    }
    Pages larger(count * table.slot_bytes(), Pages::Fill::kZeros);
    table.MoveTo(larger.data(), count);
    Free(slots);
    slots = std::move(larger);
    UpdateFinder();
  }
  return true;
}

bool AdaptiveCombiner::MakeRoom(std::size_t batch_bytes) {
  const auto try_for_room = [&] {
    if (!TryForSlots(table_, slots_, batch_bytes)) return false;
    LongKeyTable& long_keys = table_.long_keys();
    return !table_.has_long_keys() ||
           (TryForSlots(long_keys, long_key_slots_, batch_bytes) &&
            (long_keys.free_key_bytes() >= batch_bytes || TryAddKeySpace(batch_bytes)));
  };
  if (try_for_room()) return true;

  const bool was_useful = trend_.IsUseful();
  bypass_factor_ =
      was_useful ? 0 : std::clamp(2 * bypass_factor_, kFirstBypassFactor, kMaxBypassFactor);
  bypass_bytes_ = bypass_factor_ * hashed_bytes_;
  // The keys have moved on.
  if (dense_records_ < trend_.records()) DrainDense();
  EmptyHashed(drain_);
  return was_useful && try_for_room();
}

bool AdaptiveCombiner::IsWorthGrowing(std::size_t slot_count) const {
  // A long key takes about as much, in the key space.
  const std::size_t bytes = slot_count * table_.slot_bytes();
  if (bytes <= limits_.eager_bytes) return true;
  if (!WouldBeBusy(2 * slot_count)) return false;
  const std::optional<double> remaining = RemainingRecords();
  if (trend_.IsUseful() && (bytes < kCachedTableBytes || trend_.IsSlowing(remaining))) {
    return true;
  }
  // The table pays off later if all keys would fit, and the input still to come repeats them.
  const std::optional<double> keys = trend_.EvenSetSize();
  const double bytes_per_key =
      static_cast<double>(table_bytes_) / static_cast<double>(table_.total_size());
  return keys && *keys * bytes_per_key <= static_cast<double>(limits_.max_bytes) &&
         (!remaining || *remaining >= 2 * *keys);
}

// Each size on the way there would have to be cleared and filled. Zero unless all keys are in this
// table, it is nearly sure to need the slots, and they leave plenty of room.
std::size_t AdaptiveCombiner::ForeseenSlots(std::size_t held_keys) const {
  const std::optional<double> keys = trend_.EvenSetSize();
  if (!keys || held_keys != table_.total_size() || RemainingRecords().value_or(0) < 2 * *keys) {
    return 0;
  }
  const std::size_t slots = std::bit_ceil(static_cast<std::size_t>(1.5 * *keys));
  return WouldBeBusy(slots) && 4 * slots * table_.slot_bytes() <= limits_.max_bytes ? slots : 0;
}

bool AdaptiveCombiner::WouldBeBusy(std::uint64_t places) const {
  const double records = RemainingRecords().value_or(SeenRecords());
  return records >= limits_.records_per_place * static_cast<double>(places);
}

double AdaptiveCombiner::SeenRecords() const {
  return static_cast<double>(seen_bytes_) * static_cast<double>(trend_.records()) /
         static_cast<double>(std::max<std::uint64_t>(hashed_bytes_, 1));
}

// Those that this table can expect before it is sealed.
std::optional<double> AdaptiveCombiner::RemainingRecords() const {
  const std::optional<double> ratio = job_.session.progress.remaining_ratio();
  if (!ratio || job_.plan.isolates_tasks) return std::nullopt;
  return *ratio * SeenRecords();
}

void AdaptiveCombiner::ConsiderDense() {
  std::vector<std::uint64_t> sample = table_.SampleKeys(kDenseSampleKeys);
  const std::optional<KeyRange> range = FindKeyRange(
      sample, kFreeDensePlaces + kDensePlacesPerKey * trend_.LikelyKeys(RemainingRecords()));
  if (!range) return;
  const std::size_t bytes = DenseTable::BytesFor(layout_, *range);
  // Its places are a third the size of slots.
  if ((bytes > limits_.eager_bytes && !WouldBeBusy(range->count / 3)) || !TryLease(bytes)) return;
  dense_memory_ = Pages(bytes, Pages::Fill::kZeros);
  dense_.emplace(layout_, *range, dense_memory_.data());
  UpdateFinder();

  EmptyHashed([&](std::string_view packed) {
    drain_(dense_->Absorb(packed, outside_dense_.Reserve(packed.size())));
  });
  // They will be counted as they leave it.
  counters_.combine_output_records -= dense_->size();
}

std::uint64_t AdaptiveCombiner::BytesToLease(std::uint64_t more_bytes) const {
  return std::max(table_bytes_ + stranded_bytes_ + more_bytes, limits_.unleased_bytes) -
         limits_.unleased_bytes;
}

bool AdaptiveCombiner::TryLease(std::uint64_t more_bytes) {
  const std::uint64_t needed = BytesToLease(more_bytes);
  if (needed > limits_.max_bytes) return false;
  if (needed > lease_.bytes()) {
    if (!job_.session.budget->TryTake(needed - lease_.bytes())) return false;
    lease_.Resize(needed);
  }
  table_bytes_ += more_bytes;
  return true;
}

void AdaptiveCombiner::Free(Pages& pages) {
  if (limits_.leases_stranded_bytes && !pages.is_mapped()) stranded_bytes_ += pages.size();
  table_bytes_ -= std::exchange(pages, {}).size();
  lease_.Resize(BytesToLease(0));
}

bool AdaptiveCombiner::TryAddKeySpace(std::size_t batch_bytes) {
  while (used_key_spaces_ < key_spaces_.size() &&
         key_spaces_[used_key_spaces_].size() < batch_bytes) {
    ++used_key_spaces_;
  }
  if (used_key_spaces_ == key_spaces_.size()) {
    const std::size_t bytes = std::clamp(std::bit_floor(table_bytes_ / 2),
                                         std::bit_ceil(2 * batch_bytes), kMaxKeySpaceBytes);
    if (!TryLease(bytes)) return false;
    key_spaces_.emplace_back(bytes);
  }
  const Pages& space = key_spaces_[used_key_spaces_++];
  table_.long_keys().AddKeySpace({space.data(), space.size()});
  return true;
}

void AdaptiveCombiner::UpdateFinder() {
  finder_ = {};
  // A fold cannot be undone if its record is skipped.
  if (!table_.has_number_keys() || job_.session.options.max_skipped_records != 0) return;
  if (dense_) return dense_->Expose(finder_);
  if (slots_.size() <= kSparseTableBytes) table_.Expose(finder_);
}

}  // namespace spillway::detail
