#include "progress_meter.h"

#include <utility>

namespace spillway::detail {

void ProgressMeter::Begin(Phase phase, std::uint64_t total_bytes, bool writes_output) {
  progress_.phase = phase;
  progress_.writes_output = writes_output;
  progress_.total_bytes = total_bytes_ = total_bytes;
  done_bytes_ = 0;
  next_report_ = {};
  Advance(0);
}

void ProgressMeter::Advance(std::uint64_t bytes) {
  done_bytes_ += bytes;
  if (!callback_) return;
  const std::unique_lock reporting(reporting_, std::try_to_lock);
  const auto now = std::chrono::steady_clock::now();
  if (!reporting || now < next_report_) return;
  next_report_ = now + std::chrono::milliseconds(100);

  std::unique_lock counting(counting_);
  Progress progress = progress_;
  Stats so_far;
  counters_.CopyTo(so_far);
  counting.unlock();
  progress.done_bytes = done_bytes_;
  progress.running_tasks = running_tasks_;
  progress.counters = std::move(so_far.counters);
  // Only the whole job's counts say anything about spills and launches.
  std::erase_if(progress.counters, [](const auto& counter) { return counter.second == 0; });
  callback_(progress);
}

void ProgressMeter::FailTask() {
  --running_tasks_;
  const std::scoped_lock lock(counting_);
  ++progress_.failed_tasks;
}

void ProgressMeter::FinishTask(const Counters& counters) {
  --running_tasks_;
  if (!callback_) return;
  const std::scoped_lock lock(counting_);
  ++progress_.finished_tasks;
  counters_.Add(counters);
}

std::optional<double> ProgressMeter::remaining_ratio() const {
  const auto done = static_cast<double>(done_bytes_);
  if (total_bytes_ == 0 || done == 0) return std::nullopt;
  return (static_cast<double>(total_bytes_) - done) / done;
}

}  // namespace spillway::detail
