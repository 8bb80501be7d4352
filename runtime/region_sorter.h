#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <spillway/byte_buffer.h>
#include <spillway/detail/record.h>

#include "counters.h"
#include "dense_table.h"
#include "job_state.h"
#include "pages.h"
#include "ring.h"
#include "run_store.h"
#include "run_writer.h"
#include "sort_entry.h"

namespace spillway::detail {

// Sorts, combines and stores one collector's regions. Use from one thread at a time.
class RegionSorter {
 public:
  RegionSorter(JobState& job, std::size_t slot);

  StoredRun Sort(const Region& region);
  // For a record too large for the ring.
  StoredRun StoreAlone(Record record, std::uint32_t partition);
  // For a job with one partition and keys in byte order, whose table is a run as it stands.
  StoredRun StoreDense(DenseTable& table);

  Counters& counters() { return counters_; }

 private:
  std::span<SortEntry> Gather(const Region& region);
  void SortKeys(std::span<SortEntry> entries, std::span<SortEntry> scratch,
                const char* records) const;
  void WritePartition(std::uint32_t partition, RecordStream& sorted);
  void WriteSorted(std::uint32_t partition, std::span<const Record> records);
  void CombineGroups(std::uint32_t partition, RecordStream& sorted);
  Lease BeginRun(std::size_t stored_bytes, std::size_t records);
  StoredRun FinishRun(Lease lease);

  JobState& job_;
  RunWriter writer_;
  Pages sort_space_;
  std::vector<Region::Frame> frames_;
  ByteBuffer emit_buffer_;
  Counters counters_;
};

}  // namespace spillway::detail
