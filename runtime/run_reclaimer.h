#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include <spillway/detail/record.h>

#include "slice.h"
#include "sorted_run.h"

namespace spillway::detail {

// Gives back the memory and disk space of the runs behind the last merge, so that the output can
// grow into it. Any thread may use this.
class RunReclaimer {
 public:
  // The slices are in key order. All three must outlive this.
  RunReclaimer(const KeyOrder& order, std::span<const SortedRun* const> runs,
               std::span<const Slice> slices);

  // This slice, of about so many bytes, will not be read again.
  void Finish(std::size_t slice, std::uint64_t bytes);

 private:
  const KeyOrder& order_;
  std::span<const SortedRun* const> runs_;
  std::span<const Slice> slices_;

  std::mutex mutex_;
  std::vector<bool> is_finished_;
  std::size_t first_unfinished_ = 0;
  std::size_t reclaimed_slices_ = 0;
  std::uint64_t unreclaimed_bytes_ = 0;
};

}  // namespace spillway::detail
