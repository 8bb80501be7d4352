#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <spillway/byte_buffer.h>
#include <spillway/values.h>

#include "job_state.h"
#include "memory_budget.h"
#include "spool.h"

namespace spillway::detail {

// Turns sorted bundles (bundler.h) into one record for each key, by way of a hash table for each
// bucket. Keys that find the table full wait in a spool for another round.
class UnbundledStream final : public RecordStream {
 public:
  // The table may take `own_bytes`, and more while the budget has room.
  UnbundledStream(RecordStream& bundles, JobState& job, std::size_t slot, std::size_t own_bytes);

  std::span<Record> NextBatch() override;

 private:
  // The top half of a key's hash, and where its record is. Zero if it is empty.
  struct Slot {
    std::uint32_t hash;
    std::uint32_t offset;
  };

  bool FillTable();
  void Absorb(std::span<Record> batch);
  bool MakeRoom(std::span<const Record> batch);
  void Defer(const Record& record);
  void FlushDeferred();

  RecordCursor bundles_;
  JobState& job_;
  std::size_t slot_;
  std::size_t own_bytes_;
  Lease lease_;

  std::vector<Slot> slots_;
  ByteBuffer records_;
  std::size_t size_ = 0;
  bool is_full_ = false;

  std::unique_ptr<Spool> deferred_;
  ByteBuffer newly_deferred_;
  ByteBuffer restored_;
  std::string_view unread_;  // Of `records_`.
  std::array<Record, kBatchRecords> batch_;
};

}  // namespace spillway::detail
