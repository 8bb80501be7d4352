#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <type_traits>
#include <utility>

#include <spillway/context.h>

namespace spillway {

// Read-only data that all tasks share, in the role of Hadoop's distributed cache. The first task
// to ask loads it, with the job's settings at hand; copies of a SideData share the one result.
// Data that exists before the job starts needs no wrapper: capture a const reference to it.
template <class T>
class SideData {
 public:
  explicit SideData(std::function<T(const Context&)> load) : shared_(std::make_shared<Shared>()) {
    shared_->load = std::move(load);
  }

  // If loading throws, the next call tries again.
  const T& Get(const Context& context) const {
    if (!shared_->loaded.load(std::memory_order_acquire)) [[unlikely]] {
      const std::scoped_lock lock(shared_->mutex);
      if (!shared_->data) shared_->data.emplace(shared_->load(context));
      shared_->loaded.store(true, std::memory_order_release);
    }
    return *shared_->data;
  }

 private:
  struct Shared {
    std::function<T(const Context&)> load;
    std::mutex mutex;
    std::optional<T> data;
    std::atomic<bool> loaded = false;
  };

  std::shared_ptr<Shared> shared_;
};

template <class Load>
SideData(Load) -> SideData<std::invoke_result_t<Load, const Context&>>;

}  // namespace spillway
