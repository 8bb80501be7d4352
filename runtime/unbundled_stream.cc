#include "unbundled_stream.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "hash.h"
#include "random_seed.h"
#include "trimmed_values.h"

namespace spillway::detail {
namespace {

// A sparse table saves more in collisions than it costs in cache.
constexpr std::size_t kSlotsPerKey = 3;
constexpr std::size_t kMaxTableBytes = 1024 * kMiB;
constexpr std::size_t kDeferredPieceBytes = 256 * kKiB;

}  // namespace

UnbundledStream::UnbundledStream(RecordStream& bundles, JobState& job, std::size_t slot,
                                 std::size_t own_bytes)
    : bundles_(bundles), job_(job), slot_(slot), own_bytes_(own_bytes) {}

std::span<Record> UnbundledStream::NextBatch() {
  if (unread_.empty() && !FillTable()) return {};
  return ReadBatch(unread_, batch_);
}

bool UnbundledStream::FillTable() {
  if (!deferred_ && bundles_.at_end()) return false;
  std::ranges::fill(slots_, Slot{});
  records_.Truncate(0);
  size_ = 0;
  is_full_ = false;
  const auto absorb = [&](std::string_view packed) {
    ForEachBatch(packed, [&](std::span<Record> batch) { Absorb(batch); });
  };
  if (const std::unique_ptr<Spool> earlier = std::move(deferred_)) {
    ByteBuffer scratch;
    for (std::size_t piece = 0; piece < earlier->size(); ++piece) {
      job_.session.cancellation.Check();
      absorb(earlier->Read(piece, scratch));
    }
  } else {
    do absorb(bundles_.record().value());
    while (bundles_.Advance());
  }
  FlushDeferred();
  unread_ = records_.view();
  return true;
}

void UnbundledStream::Absorb(std::span<Record> batch) {
  RestoreValues(batch, job_.ops.value_bytes, restored_);
  is_full_ = is_full_ || !MakeRoom(batch);
  Slot* const slots = slots_.data();
  const std::size_t mask = slots_.size() - 1;
  const std::uint64_t seed = RandomSeed();
  std::array<std::uint32_t, kBatchRecords> hashes;
  for (std::size_t index = 0; index < batch.size(); ++index) {
    hashes[index] = static_cast<std::uint32_t>(Hash(batch[index].key(), seed) >> 32) | 1U << 31;
    Prefetch(&slots[hashes[index] & mask]);
  }

  std::array<Fold, kBatchRecords> folds;
  std::size_t fold_count = 0;
  char* const begin = records_.data();
  char* end = begin + records_.size();
  for (std::size_t index = 0; index < batch.size(); ++index) {
    const Record& record = batch[index];
    for (std::size_t at = hashes[index];; ++at) {
      Slot& slot = slots[at & mask];
      if (slot.hash == hashes[index]) {
        Record held;
        ReadRecord(begin + slot.offset, held);
        if (held.key_bytes != record.key_bytes ||
            CommonPrefix(held.key(), record.key()) != held.key_bytes)
          continue;
        folds[fold_count++] = {begin + (held.value_data - begin), record.value_data};
      } else if (slot.hash != 0) {
        continue;
      } else if (is_full_) {
        Defer(record);
      } else {
        slot = {hashes[index], static_cast<std::uint32_t>(end - begin)};
        end = WriteRecord(end, record);
        ++size_;
      }
      break;
    }
  }
  records_.SetEnd(end);
  job_.ops.fold(job_.ops.job, std::span(folds).first(fold_count));
}

// A round's first batch always gets room.
bool UnbundledStream::MakeRoom(std::span<const Record> batch) {
  const std::size_t more_bytes = PayloadBytes(batch) + batch.size() * kLongHeaderBytes;
  const std::size_t slot_count = std::bit_ceil(kSlotsPerKey * (size_ + batch.size()));
  // Either part takes up to three times its size as it doubles.
  const std::size_t bytes = 3 * (records_.size() + more_bytes + slot_count * sizeof(Slot));
  if (size_ != 0 && bytes > own_bytes_ + lease_.bytes()) {
    std::optional<Lease> larger = job_.session.budget->TryTake(2 * bytes);
    if (!larger || bytes > kMaxTableBytes) return false;
    lease_ = std::move(*larger);
  }
  records_.Reserve(more_bytes);
  if (slot_count <= slots_.size()) return true;
  for (const Slot slot : std::exchange(slots_, std::vector<Slot>(slot_count))) {
    if (slot.hash == 0) continue;
    std::size_t at = slot.hash;
    while (slots_[at & (slot_count - 1)].hash != 0) ++at;
    slots_[at & (slot_count - 1)] = slot;
  }
  return true;
}

void UnbundledStream::Defer(const Record& record) {
  newly_deferred_.SetEnd(WriteRecord(newly_deferred_.Reserve(StoredBytes(record)), record));
  if (newly_deferred_.size() >= kDeferredPieceBytes) FlushDeferred();
}

void UnbundledStream::FlushDeferred() {
  if (newly_deferred_.size() == 0) return;
  if (!deferred_) deferred_ = std::make_unique<Spool>(job_.session, slot_);
  deferred_->Append("", deferred_->Store(newly_deferred_.view()));
  newly_deferred_.Truncate(0);
}

}  // namespace spillway::detail
