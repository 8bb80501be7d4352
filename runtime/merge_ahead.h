#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include <spillway/byte_buffer.h>
#include <spillway/detail/record.h>

#include "run_merger.h"
#include "session.h"
#include "slice.h"

namespace spillway::detail {

// The slices of one part as a single stream, for a reducer that has to see them all. Other threads
// merge ahead of it. The reader merges any slice that none of them has begun, so it never waits
// for a task that has not started.
class MergeAhead final : public RecordStream {
 public:
  // Hears that a slice, by its place here, has been merged. Any thread may call it.
  using SliceMerged = std::function<void(std::size_t slice, const RunMerger&)>;

  // No slice may divide a group. The spans must outlive this.
  MergeAhead(Session& session, std::span<const SortedRun* const> runs,
             std::span<const Slice> slices, std::uint64_t max_waiting_bytes,
             SliceMerged slice_merged);

  // Any threads may call this once the reader has started. Returns when no slice is left to begin,
  // or when the job is allowed no more threads than the `earlier_threads` that come before this
  // one. `between_pieces` may take other work off the reader.
  void Help(RunMerger& merger, std::size_t earlier_threads,
            const std::function<void()>& between_pieces);

  // These are the reader's, which lends its own merger.
  RecordStream& Start(RunMerger& merger) {
    own_merger_ = &merger;
    return *this;
  }
  std::span<Record> NextBatch() override;
  // In place of reading to the end, unless the job fails.
  void Stop();

 private:
  struct Merged {
    std::deque<ByteBuffer> pieces;  // Of packed records.
    bool is_complete = false;
  };

  bool Deliver(std::size_t slice, ByteBuffer& piece, bool is_last);
  bool Refill();

  Session& session_;
  std::span<const SortedRun* const> runs_;
  std::span<const Slice> slices_;
  std::uint64_t max_waiting_bytes_;
  SliceMerged slice_merged_;

  std::mutex mutex_;
  std::condition_variable piece_delivered_, piece_taken_;
  std::vector<Merged> merged_;
  std::vector<ByteBuffer> spare_;
  std::uint64_t waiting_bytes_ = 0;
  std::size_t begun_slices_ = 0;
  std::size_t read_slices_ = 0;
  bool has_stopped_ = false;

  RunMerger* own_merger_ = nullptr;
  bool is_merging_itself_ = false;
  ByteBuffer piece_;
  std::string_view unread_;
  std::array<Record, kBatchRecords> batch_;
};

}  // namespace spillway::detail
