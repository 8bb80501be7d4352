#pragma once

#include <atomic>
#include <exception>
#include <mutex>
#include <stop_token>
#include <utility>

#include <spillway/error.h>

namespace spillway::detail {

// Stops a job at its first failure, or on request. Any thread may use it.
class Cancellation {
 public:
  explicit Cancellation(std::stop_token stop) : stop_(std::move(stop)) {}

  // Later failures are usually caused by the first, and are dropped.
  void Fail(std::exception_ptr failure) {
    const std::scoped_lock lock(mutex_);
    if (!failure_) failure_ = std::move(failure);
    failed_ = true;
  }

  // Throws the first failure, or Error(kCancelled) if a stop was requested.
  void Check() const {
    if (failed_) std::rethrow_exception(failure_);
    if (stop_.stop_requested()) throw Error(ErrorCode::kCancelled, "the job was cancelled");
  }

 private:
  std::stop_token stop_;
  std::mutex mutex_;
  std::exception_ptr failure_;
  std::atomic<bool> failed_ = false;
};

}  // namespace spillway::detail
