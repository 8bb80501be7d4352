#pragma once

#include <chrono>
#include <stop_token>
#include <thread>
#include <vector>

#include <spillway/profile.h>

namespace spillway::detail {

// Notes the process's resident memory from a thread of its own, less often as time goes on.
class MemorySampler {
 public:
  explicit MemorySampler(std::chrono::steady_clock::time_point start)
      : start_(start), thread_([this](const std::stop_token& stop) { SampleUntil(stop); }) {}

  std::vector<Profile::MemorySample> Finish();

 private:
  void SampleUntil(const std::stop_token& stop);
  void Sample();

  std::chrono::steady_clock::time_point start_;
  std::vector<Profile::MemorySample> samples_;
  std::jthread thread_;
};

}  // namespace spillway::detail
