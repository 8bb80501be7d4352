#include "memory_sampler.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "machine.h"

namespace spillway::detail {
namespace {

constexpr std::chrono::nanoseconds kShortestPause = std::chrono::milliseconds(10);
// The pause is this share of the time so far, so a day takes fewer than 3,000 samples.
constexpr int kPausesPerAge = 200;

}  // namespace

void MemorySampler::SampleUntil(const std::stop_token& stop) {
  std::mutex mutex;
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex);
  while (!stop.stop_requested()) {
    Sample();
    const auto age = std::chrono::steady_clock::now() - start_;
    stopped.wait_for(lock, stop, std::max(kShortestPause, age / kPausesPerAge),
                     [] { return false; });
  }
}

void MemorySampler::Sample() {
  const std::chrono::duration<double> age = std::chrono::steady_clock::now() - start_;
  samples_.push_back({age.count(), ResidentBytes()});
}

std::vector<Profile::MemorySample> MemorySampler::Finish() {
  thread_.request_stop();
  thread_.join();
  Sample();
  return std::move(samples_);
}

}  // namespace spillway::detail
