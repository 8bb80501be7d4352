#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>

#include <spillway/options.h>

namespace spillway::detail {

// Counts bytes done, and tells the user's callback now and then.
class ProgressMeter {
 public:
  explicit ProgressMeter(const std::function<void(const Progress&)>& callback)
      : callback_(callback) {}

  // Call while no worker is running.
  void Begin(Phase phase, std::uint64_t total_bytes, bool writes_output = false) {
    phase_ = phase;
    writes_output_ = writes_output;
    total_bytes_ = total_bytes;
    done_bytes_ = 0;
    next_report_ = {};
    Advance(0);
  }

  // Any thread may call this, about once per block.
  void Advance(std::uint64_t bytes) {
    done_bytes_ += bytes;
    if (!callback_) return;
    const std::unique_lock lock(reporting_, std::try_to_lock);
    const auto now = std::chrono::steady_clock::now();
    if (!lock || now < next_report_) return;
    next_report_ = now + std::chrono::milliseconds(100);
    callback_({phase_, done_bytes_, total_bytes_, writes_output_});
  }

  // How many times the work done so far is still to come, if that is known.
  std::optional<double> remaining_ratio() const {
    const auto done = static_cast<double>(done_bytes_);
    if (total_bytes_ == 0 || done == 0) return std::nullopt;
    return (static_cast<double>(total_bytes_) - done) / done;
  }

 private:
  const std::function<void(const Progress&)>& callback_;
  Phase phase_ = Phase::kMap;
  bool writes_output_ = false;
  std::uint64_t total_bytes_ = 0;
  std::atomic<std::uint64_t> done_bytes_ = 0;
  std::mutex reporting_;
  std::chrono::steady_clock::time_point next_report_;
};

}  // namespace spillway::detail
