#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <spillway/detail/record.h>

#include "dense_table.h"
#include "job_state.h"
#include "pages.h"
#include "ring.h"
#include "run_builder.h"
#include "run_store.h"
#include "sort_entry.h"

namespace spillway::detail {

// Sorts one collector's regions into runs. Use from one thread at a time.
class RegionSorter {
 public:
  RegionSorter(JobState& job, RunBuilder& builder) : job_(job), builder_(builder) {}

  StoredRun Sort(const Region& region);
  // For a record too large for the ring.
  StoredRun StoreAlone(Record record, std::uint32_t partition);
  // For a job with one partition and keys in byte order, whose table is a run as it stands.
  StoredRun StoreDense(DenseTable& table);

 private:
  std::span<SortEntry> Gather(const Region& region);
  void SortKeys(std::span<SortEntry> entries, std::span<SortEntry> scratch,
                const char* records) const;
  void WriteSorted(std::uint32_t partition, std::span<const Record> records);

  JobState& job_;
  RunBuilder& builder_;
  Pages sort_space_;
  std::vector<Region::Frame> frames_;
};

}  // namespace spillway::detail
