#include "run_merger.h"

#include <utility>

#include "record_order.h"
#include "sort_entry.h"

namespace spillway::detail {
namespace {

constexpr std::uint64_t kProgressBytes = kMiB;
constexpr std::size_t kLonePrefetchBytes = 4 * kKiB;
// After one run has won so often, it is likely to go on winning.
constexpr std::size_t kMinStreak = 16;
constexpr std::size_t kMaxReplantedSources = 16;

}  // namespace

RunMerger::RunMerger(JobState& job, std::size_t read_buffer_bytes, ProgressMeter* progress)
    : job_(job),
      progress_(progress),
      scope_{job.ops.order, job.plan.run_format.order_bytes(), read_buffer_bytes,
             BlockCodec(job.plan.run_format.codec)},
      tree_(scope_.order, scope_.order_bytes) {}

void RunMerger::Open(std::span<const SortedRun* const> runs, const Slice& slice) {
  scope_.slice = &slice;
  if (cursors_.size() < runs.size()) cursors_.resize(runs.size());
  records_ = bytes_ = 0;
  sources_.clear();
  blocks_.clear();
  // Only disk runs need buffers, so they always get the same cursors.
  std::size_t disk_cursors = 0;
  std::size_t memory_cursors = cursors_.size();
  has_small_records_ = true;
  for (std::size_t number = 0; number < runs.size(); ++number) {
    has_small_records_ &= AreSmall(runs[number]->raw_bytes, runs[number]->records);
    RunCursor& cursor = cursors_[runs[number]->on_disk() ? disk_cursors++ : --memory_cursors];
    cursor.Open(scope_, *runs[number], number);
    sources_.push_back(&cursor);
    LoadBlock(cursor, blocks_.emplace_back());
  }
  ReplantTree();
  had_one_winner_ = true;
  winner_needs_block_ = is_tree_behind_ = false;
  previous_key_.reset();
}

void RunMerger::ReplantTree() {
  std::size_t kept = 0;
  for (std::size_t number = 0; number < sources_.size(); ++number) {
    if (blocks_[number].empty()) continue;
    sources_[kept] = sources_[number];
    blocks_[kept++] = blocks_[number];
  }
  sources_.resize(kept);
  blocks_.resize(kept);
  tree_.Plant(blocks_, has_small_records_);
}

void RunMerger::LoadBlock(RunCursor& cursor, std::string_view& block) {
  block = cursor.NextRecords(scope_);
  bytes_ += block.size();
  unreported_bytes_ += block.size();
  if (unreported_bytes_ >= kProgressBytes && progress_ != nullptr) {
    progress_->Advance(std::exchange(unreported_bytes_, 0));
  }
}

void RunMerger::RefillWinner() {
  const std::string_view previous = kept_key_.Assign(*previous_key_);
  previous_key_ = previous;
  std::string_view& block = blocks_[tree_.winner()];
  LoadBlock(*sources_[tree_.winner()], block);
  if (is_tree_behind_) return;
  if (block.empty()) return tree_.RemoveWinner();
  // A run may be put together from pieces, whose first records know nothing of the piece before.
  Record head;
  ReadRecord(block.data(), head);
  tree_.ReplaceWinner(block, SharedColumns(scope_.order, previous, head.key()));
}

std::span<Record> RunMerger::NextBatch() {
  job_.session.cancellation.Check();
  if (std::exchange(winner_needs_block_, false)) RefillWinner();
  if (std::exchange(is_tree_behind_, false)) ReplantTree();
  if (tree_.empty()) return {};

  const bool may_not_overlap = had_one_winner_ && sources_.size() <= kMaxReplantedSources;
  const std::size_t unmerged = may_not_overlap ? ReadWinner() : 0;
  is_tree_behind_ = unmerged != 0;
  const std::span<Record> batch(batch_.data(), is_tree_behind_ ? unmerged : MergeBatch());
  records_ += batch.size();
  // A new tree knows nothing of the batch before, and under a comparator no tree learns this.
  SetShared(scope_.order.is_bytewise() || is_tree_behind_ ? batch.first(1) : batch);
  previous_key_ = batch.back().key();
  return batch;
}

bool RunMerger::PrecedesOtherHeads(const Record& record) const {
  for (std::size_t other = 0; other < sources_.size(); ++other) {
    if (other == tree_.winner() || tree_.RestOf(other).empty()) continue;
    if (scope_.order.Compare(record.key(), tree_.HeadOf(other).key()) >= 0) return false;
  }
  return true;
}

// Where runs hardly overlap, as those of sorted input do, whole batches need no merging. Returns
// zero if this one does.
std::size_t RunMerger::ReadWinner() {
  const std::string_view rest = tree_.RestOf(tree_.winner());
  const std::size_t order_bytes = scope_.order_bytes;
  const char* at = rest.data();
  const char* const end = at + rest.size();
  std::size_t count = 0;
  for (; count < batch_.size() && at != end; ++count) {
    PrefetchFar(at + kLonePrefetchBytes);
    at = ReadRunRecord(at, order_bytes, batch_[count]);
  }
  if (!PrecedesOtherHeads(batch_[count - 1])) return 0;
  for (std::size_t source = 0; source < blocks_.size(); ++source) {
    blocks_[source] = tree_.RestOf(source);
  }
  blocks_[tree_.winner()] = {at, end};
  winner_needs_block_ = at == end;
  return count;
}

std::size_t RunMerger::MergeBatch() {
  const LoserTree::Merged merged = tree_.Merge(batch_);
  winner_needs_block_ = merged.ends_block;
  had_one_winner_ = merged.are_of_one_source && merged.records >= kMinStreak;
  return merged.records;
}

void RunMerger::SetShared(std::span<Record> batch) {
  for (Record& record : batch) {
    record.set_shared(previous_key_ ? SharedColumns(scope_.order, *previous_key_, record.key())
                                    : 0);
    previous_key_ = record.key();
  }
}

}  // namespace spillway::detail
