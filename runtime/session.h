#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include <spillway/options.h>
#include <spillway/stats.h>

#include "activity_log.h"
#include "cancellation.h"
#include "counters.h"
#include "memory_budget.h"
#include "memory_sampler.h"
#include "progress_meter.h"
#include "spill_files.h"

namespace spillway::detail {

// What lasts from a call of Run to its return, through all the jobs of a chain.
class Session {
 public:
  static constexpr int kMaxThreads = 4096;

  // Throws Error(kUsage) if the options make no sense.
  explicit Session(const Options& given);

  // Runs `work`, adding its duration to one of the times in `stats`.
  void Time(double Stats::* seconds, const std::function<void()>& work);
  // Runs `work` on the job's behalf. Whatever it throws fails the job and comes out as an Error.
  void Guard(const std::function<void()>& work);
  Stats Finish();
  // At least 1, and no bound at all unless the options set one.
  std::size_t AllowedThreads() const;
  double elapsed_seconds() const;

  const Options options;
  const int threads;
  const std::shared_ptr<MemoryBudget> budget;
  SpillFiles spill_files;
  Cancellation cancellation;
  ProgressMeter progress;
  std::atomic<std::uint64_t> skipped_records = 0;
  bool writes_result = false;  // Under a Distribution, whether the command's output is this one's.
  // For use between phases.
  Counters counters;
  Stats stats;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::optional<ActivityLog> activities_;
  std::optional<MemorySampler> memory_sampler_;
};

}  // namespace spillway::detail
