#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>

#include <spillway/options.h>

#include "counters.h"

namespace spillway::detail {

// Counts bytes and tasks done, and tells the user's callback now and then.
class ProgressMeter {
 public:
  explicit ProgressMeter(const std::function<void(const Progress&)>& callback)
      : callback_(callback) {}

  // Call while no worker is running.
  void Begin(Phase phase, std::uint64_t total_bytes, bool writes_output = false);

  // Any thread may call these: the first about once per block, and the others once per attempt.
  void Advance(std::uint64_t bytes);
  void StartTask() { ++running_tasks_; }
  void FailTask();
  void FinishTask(const Counters& counters);

  // How many times the work done so far is still to come, if that is known.
  std::optional<double> remaining_ratio() const;

 private:
  const std::function<void(const Progress&)>& callback_;
  std::uint64_t total_bytes_ = 0;
  std::atomic<std::uint64_t> done_bytes_ = 0;
  std::atomic<std::uint64_t> running_tasks_ = 0;

  // A slow callback holds up no other thread, so it runs under a lock of its own.
  std::mutex reporting_;
  std::chrono::steady_clock::time_point next_report_;
  std::mutex counting_;
  Progress progress_;
  Counters counters_;
};

}  // namespace spillway::detail
