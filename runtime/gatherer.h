#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <spillway/byte_buffer.h>

#include "fold_layout.h"
#include "job_state.h"
#include "memory_budget.h"
#include "pages.h"

namespace spillway::detail {

// Keeps the numbers of a job with a Gathering, for one collector's combine table. A key's first
// number stays in the table. With its second the key gets a list, whose numbers go to one log for
// all keys; that is sorted by list when the table is emptied.
class Gatherer {
 public:
  // `consume` takes the records that the job passes on.
  Gatherer(JobState& job, ConsumePacked consume);
  Gatherer(const Gatherer&) = delete;
  Gatherer& operator=(const Gatherer&) = delete;

  // For the table.
  FoldLayout layout() const;
  // If not, empty the table and call Clear.
  bool HasRoomFor(std::size_t batch_bytes, std::size_t table_bytes) const;
  void Clear();

  // Takes records that went past the table, or that leave it as it is emptied.
  void PassOn(std::span<const Record> records);

 private:
  void Fold(std::span<const detail::Fold> folds);
  void SortLog();
  std::span<std::int64_t> List(std::uint32_t list);

  const JobOps& ops_;
  ConsumePacked consume_;
  ByteBuffer passed_;

  Lease lease_;
  Pages memory_;
  std::size_t capacity_;
  std::int64_t* numbers_;
  std::int64_t* sorted_;
  std::uint32_t* lists_;      // Of each number.
  std::uint32_t* list_ends_;  // In `sorted_`.
  std::size_t size_ = 0;
  std::uint64_t earlier_numbers_ = 0;
  std::uint32_t list_count_ = 0;
  bool is_sorted_ = false;
};

}  // namespace spillway::detail
