#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <spillway/detail/record.h>

#include "job_state.h"
#include "loser_tree.h"
#include "padded_string.h"
#include "run_cursor.h"
#include "slice.h"

namespace spillway::detail {

// Streams a slice of some runs as one sorted sequence. Equal keys come out in input order. It
// keeps its buffers from one slice to the next. Use from one thread at a time.
class RunMerger final : public RecordStream {
 public:
  // `progress` hears of the bytes read, unless it is null.
  RunMerger(JobState& job, std::size_t read_buffer_bytes, ProgressMeter* progress);

  // Both must stay as they are until the last batch has been read.
  void Open(std::span<const SortedRun* const> runs, const Slice& slice);

  // Throws Error if a run is unreadable or damaged, or the job is cancelled.
  std::span<Record> NextBatch() override;

  // Read since Open.
  std::uint64_t records() const { return records_; }
  std::uint64_t bytes() const { return bytes_; }

 private:
  void LoadBlock(RunCursor& cursor, std::string_view& block);
  void RefillWinner();
  void ReplantTree();
  std::size_t MergeBatch();
  std::size_t ReadWinner();
  bool PrecedesOtherHeads(const Record& record) const;
  void SetShared(std::span<Record> batch);

  JobState& job_;
  ProgressMeter* progress_;
  RunCursor::Scope scope_;
  std::vector<RunCursor> cursors_;
  std::vector<RunCursor*> sources_;       // The tree's.
  std::vector<std::string_view> blocks_;  // Of each source, for planting the tree.
  LoserTree tree_;
  bool is_tree_behind_ = false;  // Its winner has moved on without it, to `blocks_`.
  bool had_one_winner_ = false;  // In the last batch.
  bool has_small_records_ = false;

  // The winner's block is used up, but the last batch still refers to it.
  bool winner_needs_block_ = false;
  std::optional<std::string_view> previous_key_;  // In that block, or else in `kept_key_`.
  PaddedString kept_key_;
  std::uint64_t records_ = 0;
  std::uint64_t bytes_ = 0;
  std::uint64_t unreported_bytes_ = 0;
  std::array<Record, kBatchRecords> batch_;
};

}  // namespace spillway::detail
