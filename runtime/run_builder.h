#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <spillway/byte_buffer.h>
#include <spillway/detail/record.h>

#include "combined_stream.h"
#include "counters.h"
#include "job_state.h"
#include "run_store.h"
#include "run_writer.h"

namespace spillway::detail {

// Makes one collector's runs from sorted records, in memory if the budget allows. Use from one
// thread at a time.
class RunBuilder {
 public:
  enum class Combining : std::uint8_t { kNo, kIfJobDoes };

  RunBuilder(JobState& job, std::size_t slot);
  // Writes every run to `files`.
  RunBuilder(JobState& job, SpillFiles& files);

  // For at most this many records, given their StoredBytes.
  void Begin(std::size_t stored_bytes, std::size_t records, Combining combining);
  bool writes_to_disk() const { return writer_.writes_to_disk(); }
  // Partitions come in order.
  void Add(std::uint32_t partition, RecordStream& sorted, CombinedStream::From from);
  void AddUncombined(std::uint32_t partition, std::span<const Record> records) {
    writer_.Append(partition, records);
  }
  StoredRun Finish();

  Counters& counters() { return counters_; }

 private:
  void CombineGroups(std::uint32_t partition, RecordStream& sorted);

  JobState& job_;
  RunWriter writer_;
  bool may_use_memory_ = true;
  bool combines_ = false;
  Lease lease_;
  ByteBuffer emit_buffer_;
  Counters counters_;
};

}  // namespace spillway::detail
