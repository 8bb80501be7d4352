#include "run_merger.h"

#include <utility>

#include "record_order.h"
#include "sort_entry.h"

namespace spillway::detail {
namespace {

constexpr std::uint64_t kProgressBytes = kMiB;
// There are more runs than the hardware prefetcher can follow. Each is read so seldom that this is
// far enough ahead, and more would crowd the L1 cache (chosen with the race's sorts).
constexpr std::size_t kPrefetchBytes = 192;
constexpr std::size_t kLonePrefetchBytes = 4 * kKiB;
// After one run has won so often, it is likely to go on winning.
constexpr std::size_t kMinStreak = 16;
constexpr std::size_t kMaxReplantedSources = 16;

// As many lines as the record has, but further on.
[[gnu::always_inline]] inline void PrefetchAfter(const char* record, const char* end) {
  Prefetch(end);
  do {
    Prefetch(record + kPrefetchBytes);
    Prefetch(record + kPrefetchBytes + 64);
  } while ((record += 128) < end);
}

}  // namespace

RunMerger::RunMerger(JobState& job, std::size_t read_buffer_bytes, ProgressMeter* progress)
    : job_(job),
      progress_(progress),
      scope_{job.ops.order, job.plan.run_format.order_bytes(), read_buffer_bytes,
             BlockCodec(job.plan.run_format.codec)} {}

void RunMerger::Open(std::span<const SortedRun* const> runs, const Slice& slice) {
  scope_.slice = &slice;
  if (cursors_.size() < runs.size()) cursors_.resize(runs.size());
  records_ = bytes_ = 0;
  sources_.clear();
  heads_.clear();
  // Only disk runs need buffers, so they always get the same cursors.
  std::size_t disk_cursors = 0;
  std::size_t memory_cursors = cursors_.size();
  has_small_records_ = true;
  for (std::size_t number = 0; number < runs.size(); ++number) {
    has_small_records_ &= AreSmall(runs[number]->raw_bytes, runs[number]->records);
    Source source{nullptr, &cursors_[runs[number]->on_disk() ? disk_cursors++ : --memory_cursors]};
    source.cursor->Open(scope_, *runs[number], number);
    const char* head = nullptr;
    if (!LoadBlock(source, head)) continue;
    sources_.push_back(source);
    heads_.push_back(head);
  }
  PlantTree();
  had_one_winner_ = true;
  winner_needs_block_ = is_tree_behind_ = false;
  previous_key_.reset();
}

void RunMerger::PlantTree() {
  tree_.reset();
  if (!heads_.empty()) tree_.emplace(scope_.order, heads_, scope_.order_bytes);
}

void RunMerger::ReplantTree() {
  if (std::exchange(winner_needs_block_, false)) LoadWinnersBlock();
  for (auto number = std::ssize(sources_); number-- > 0;) {
    if (sources_.begin()[number].cursor != nullptr) continue;
    sources_.erase(sources_.begin() + number);
    heads_.erase(heads_.begin() + number);
  }
  PlantTree();
  if (!tree_) return;
  tree_->set_winner_shared(
      SharedColumns(scope_.order, *previous_key_, tree_->HeadOf(tree_->winner()).key()));
}

bool RunMerger::LoadBlock(Source& source, const char*& head) {
  const std::string_view records = source.cursor->NextRecords(scope_);
  if (records.empty()) return false;
  head = records.data();
  source.end = records.data() + records.size();
  bytes_ += records.size();
  unreported_bytes_ += records.size();
  if (unreported_bytes_ >= kProgressBytes && progress_ != nullptr) {
    progress_->Advance(std::exchange(unreported_bytes_, 0));
  }
  return true;
}

bool RunMerger::LoadWinnersBlock() {
  Source& source = sources_[tree_->winner()];
  if (!LoadBlock(source, heads_[tree_->winner()])) source.cursor = nullptr;
  return source.cursor != nullptr;
}

void RunMerger::RefillWinner() {
  const std::size_t winner = tree_->winner();
  const std::string_view previous = kept_key_.Assign(tree_->HeadOf(winner).key());
  previous_key_ = previous;
  if (!LoadWinnersBlock()) return tree_->RemoveWinner();
  // A run may be put together from pieces, whose first records know nothing of the piece before.
  Record head = tree_->HeadOf(winner);
  head.set_shared(SharedColumns(scope_.order, previous, head.key()));
  tree_->ReplaceWinner(heads_[winner], head);
}

std::span<Record> RunMerger::NextBatch() {
  job_.session.cancellation.Check();
  if (std::exchange(is_tree_behind_, false)) ReplantTree();
  if (std::exchange(winner_needs_block_, false)) RefillWinner();
  if (!tree_ || tree_->empty()) return {};

  const bool may_not_overlap = had_one_winner_ && sources_.size() <= kMaxReplantedSources;
  const std::size_t unmerged = may_not_overlap ? ReadWinner() : 0;
  is_tree_behind_ = unmerged != 0;
  const std::span<Record> batch(batch_.data(), is_tree_behind_ ? unmerged : MergeBatch());
  records_ += batch.size();
  if (!scope_.order.is_bytewise()) MarkRepeatedKeys(is_tree_behind_ ? batch.first(1) : batch);
  if (is_tree_behind_) previous_key_ = kept_key_.Assign(batch.back().key());
  return batch;
}

bool RunMerger::PrecedesOtherHeads(const Record& record) const {
  for (std::size_t other = 0; other < sources_.size(); ++other) {
    if (other == tree_->winner() || sources_[other].cursor == nullptr) continue;
    if (scope_.order.Compare(record.key(), tree_->HeadOf(other).key()) >= 0) return false;
  }
  return true;
}

// Where runs hardly overlap, as those of sorted input do, whole batches need no merging. Returns
// zero if this one does.
std::size_t RunMerger::ReadWinner() {
  const Source& source = sources_[tree_->winner()];
  const std::size_t order_bytes = scope_.order_bytes;
  const char* at = heads_[tree_->winner()];
  std::size_t count = 0;
  for (const char* const end = source.end; count < batch_.size() && at != end; ++count) {
    PrefetchFar(at + kLonePrefetchBytes);
    at = ReadRunRecord(at, order_bytes, batch_[count]);
  }
  if (!PrecedesOtherHeads(batch_[count - 1])) return 0;
  batch_[0].set_shared(tree_->winner_shared());
  winner_needs_block_ = at == source.end;
  heads_[tree_->winner()] = at;
  return count;
}

template <bool kAreSmall, std::size_t kOrderBytes>
std::size_t RunMerger::Merge() {
  LoserTree& tree = *tree_;
  const std::size_t first_winner = tree.winner();
  std::size_t other_winners = 0;
  Record* merged = batch_.data();
  while (merged != batch_.end() && !tree.empty()) {
    const std::size_t winner = tree.winner();
    other_winners |= winner ^ first_winner;
    Record record;
    const char* const next = ReadRunRecord(heads_[winner], kOrderBytes, record);
    record.set_shared(tree.winner_shared());
    *merged++ = record;
    if (next == sources_[winner].end) [[unlikely]] {
      winner_needs_block_ = true;
      break;
    }
    Record head;
    const char* const head_end = ReadRunRecord(next, kOrderBytes, head);
    if constexpr (kAreSmall) {
      Prefetch(head_end);
      PrefetchFar(next + 3 * kPrefetchBytes);
    } else {
      PrefetchAfter(next, head_end);
    }
    if (head.repeats_key() && head.order() == record.order() && scope_.order.is_bytewise()) {
      tree.RepeatWinner(next);
    } else {
      tree.ReplaceWinner(next, head);
    }
  }
  const auto count = static_cast<std::size_t>(merged - batch_.data());
  had_one_winner_ = other_winners == 0 && count >= kMinStreak;
  return count;
}

std::size_t RunMerger::MergeBatch() {
  constexpr std::size_t kOrderBytes = sizeof(std::uint64_t);
  if (scope_.order_bytes == 0) return has_small_records_ ? Merge<true, 0>() : Merge<false, 0>();
  return has_small_records_ ? Merge<true, kOrderBytes>() : Merge<false, kOrderBytes>();
}

// Under a comparator the tree does not learn this along the way.
void RunMerger::MarkRepeatedKeys(std::span<Record> batch) {
  for (Record& record : batch) {
    record.set_shared(previous_key_ ? SharedColumns(scope_.order, *previous_key_, record.key())
                                    : 0);
    previous_key_ = record.key();
  }
}

}  // namespace spillway::detail
