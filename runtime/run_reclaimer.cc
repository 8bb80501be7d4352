#include "run_reclaimer.h"

#include <utility>

#include "pages.h"
#include "run_cursor.h"

namespace spillway::detail {
namespace {

// Each round searches every run's index, and interrupts the other cores for each piece it frees.
constexpr std::uint64_t kRoundBytesPerRun = kHugePageBytes / 4;

}  // namespace

RunReclaimer::RunReclaimer(const KeyOrder& order, std::span<const SortedRun* const> runs,
                           std::span<const Slice> slices)
    : order_(order), runs_(runs), slices_(slices), is_finished_(slices.size()) {}

void RunReclaimer::Finish(std::size_t slice, std::uint64_t bytes) {
  std::unique_lock lock(mutex_);
  is_finished_[slice] = true;
  while (first_unfinished_ < slices_.size() && is_finished_[first_unfinished_]) ++first_unfinished_;
  unreclaimed_bytes_ += bytes;
  if (unreclaimed_bytes_ < runs_.size() * kRoundBytesPerRun ||
      first_unfinished_ == slices_.size()) {
    return;
  }
  unreclaimed_bytes_ = 0;
  const Slice& from = slices_[std::exchange(reclaimed_slices_, first_unfinished_)];
  const Slice& to = slices_[first_unfinished_];
  lock.unlock();

  for (std::size_t number = 0; number < runs_.size(); ++number) {
    const SortedRun& run = *runs_[number];
    run.DiscardBefore(FirstOffsetOf(from, order_, run, number),
                      FirstOffsetOf(to, order_, run, number));
  }
}

}  // namespace spillway::detail
