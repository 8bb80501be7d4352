#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "combine_table.h"
#include "counters.h"
#include "job_state.h"
#include "memory_budget.h"
#include "pages.h"

namespace spillway::detail {

// Runs one collector's combine table. The table grows within the budget while it removes
// duplicates or is about to, and steps aside for a while when it does not.
class AdaptiveCombiner {
 public:
  // `drain` takes the table's packed records whenever it is emptied.
  AdaptiveCombiner(JobState& job, std::size_t key_bytes,
                   std::function<void(std::string_view)> drain);

  // Returns the number of records in the batch, or nothing if the batch must go to the ring.
  std::optional<std::size_t> Absorb(std::string_view batch);
  void Drain();
  void Discard();

  Counters& counters() { return counters_; }

 private:
  // Records absorbed, and how many of them were new keys.
  struct Tally {
    std::uint64_t records = 0;
    std::uint64_t keys = 0;

    double hit_rate() const {
      return records == 0 ? 1 : 1 - static_cast<double>(keys) / static_cast<double>(records);
    }
  };

  bool MakeRoom(std::size_t batch_bytes);
  bool HasSlots(std::size_t batch_bytes) const;
  bool IsWorthGrowing() const;
  bool TryGrowSlots(std::size_t slot_count);
  bool TryAddKeySpace();
  bool TryLease(std::uint64_t more_bytes);
  void Empty(const std::function<void(std::string_view)>& consume);

  JobState& job_;
  std::function<void(std::string_view)> drain_;
  CombineTable table_;
  Lease lease_;
  std::uint64_t table_bytes_ = 0;
  Pages slots_;
  std::vector<Pages> key_spaces_;
  std::size_t used_key_spaces_ = 0;

  Tally since_growth_;
  Tally since_drain_;
  std::uint64_t bytes_since_drain_ = 0;
  std::uint64_t bypass_bytes_ = 0;
  std::uint64_t bypass_factor_ = 0;
  Counters counters_;
};

}  // namespace spillway::detail
