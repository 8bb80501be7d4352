#include "merge_ahead.h"

#include <utility>

#include "split.h"

namespace spillway::detail {
namespace {

// Large enough to make the lock cheap, and small enough for the reader to start at once.
constexpr std::size_t kMergedPieceBytes = 256 * kKiB;
constexpr std::size_t kMergedPieceSlackBytes = 60 * kKiB;

}  // namespace

MergeAhead::MergeAhead(Session& session, std::span<const SortedRun* const> runs,
                       std::span<const Slice> slices, std::uint64_t max_waiting_bytes,
                       SliceMerged slice_merged)
    : session_(session),
      runs_(runs),
      slices_(slices),
      max_waiting_bytes_(max_waiting_bytes),
      slice_merged_(std::move(slice_merged)),
      merged_(slices.size()) {}

void MergeAhead::Help(RunMerger& merger, std::size_t earlier_threads,
                      const std::function<void()>& between_pieces) {
  for (ByteBuffer piece; earlier_threads < session_.AllowedThreads();) {
    std::unique_lock lock(mutex_);
    if (has_stopped_ || begun_slices_ == slices_.size()) return;
    const std::size_t slice = begun_slices_++;
    lock.unlock();

    merger.Open(runs_, slices_[slice]);
    for (auto batch = merger.NextBatch(); !batch.empty(); batch = merger.NextBatch()) {
      if (piece.size() == 0) piece.Reserve(kMergedPieceBytes + kMergedPieceSlackBytes);
      PackRecords(batch, piece);
      if (piece.size() < kMergedPieceBytes) continue;
      if (!Deliver(slice, piece, false)) return;
      between_pieces();
    }
    slice_merged_(slice, merger);
    if (!Deliver(slice, piece, true)) return;
  }
}

// Leaves an empty buffer in `piece`. Returns false if the reader has stopped.
bool MergeAhead::Deliver(std::size_t slice, ByteBuffer& piece, bool is_last) {
  std::unique_lock lock(mutex_);
  Merged& merged = merged_[slice];
  if (piece.size() != 0) {
    waiting_bytes_ += piece.capacity();
    merged.pieces.push_back(std::exchange(piece, {}));
  }
  merged.is_complete = is_last;
  if (slice == read_slices_) piece_delivered_.notify_one();
  // The slice that is being read always goes on, as nothing else will make room.
  while (waiting_bytes_ > max_waiting_bytes_ && !merged.pieces.empty() && !has_stopped_) {
    const Doing waiting(Activity::kWait);
    piece_taken_.wait_for(lock, kCancelCheckInterval);
    session_.cancellation.Check();
  }
  if (!spare_.empty()) {
    piece = std::move(spare_.back());
    spare_.pop_back();
  }
  return !has_stopped_;
}

std::span<Record> MergeAhead::NextBatch() {
  while (unread_.empty()) {
    if (is_merging_itself_) {
      if (const std::span<Record> batch = own_merger_->NextBatch(); !batch.empty()) return batch;
      slice_merged_(read_slices_, *own_merger_);
    }
    if (!Refill()) return {};
  }
  return ReadBatch(unread_, batch_);
}

// Takes the next piece, or else opens the next slice. Returns false at the end.
bool MergeAhead::Refill() {
  std::unique_lock lock(mutex_);
  if (std::exchange(is_merging_itself_, false)) ++read_slices_;
  // One that has grown for a large record is not kept.
  if (piece_.size() != 0 && piece_.capacity() <= 4 * kMergedPieceBytes) {
    piece_.Truncate(0);
    spare_.push_back(std::exchange(piece_, {}));
  }
  while (read_slices_ < begun_slices_) {
    Merged& merged = merged_[read_slices_];
    if (!merged.pieces.empty()) {
      piece_ = std::move(merged.pieces.front());
      merged.pieces.pop_front();
      waiting_bytes_ -= piece_.capacity();
      unread_ = piece_.view();
      // Helpers are woken for many pieces at a time.
      if (merged.pieces.empty() || waiting_bytes_ <= max_waiting_bytes_ / 2)
        piece_taken_.notify_all();
      return true;
    }
    if (merged.is_complete) {
      ++read_slices_;
    } else {
      const Doing waiting(Activity::kWait);
      piece_delivered_.wait_for(lock, kCancelCheckInterval);
      session_.cancellation.Check();
    }
  }
  if (begun_slices_ == slices_.size()) return false;
  ++begun_slices_;
  is_merging_itself_ = true;
  lock.unlock();
  own_merger_->Open(runs_, slices_[read_slices_]);
  return true;
}

void MergeAhead::Stop() {
  const std::scoped_lock lock(mutex_);
  has_stopped_ = true;
  piece_taken_.notify_all();
}

}  // namespace spillway::detail
