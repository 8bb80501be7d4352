#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "pages.h"

namespace spillway::detail {

class MemoryBudget;

// A share of a budget, returned on destruction.
class Lease {
 public:
  Lease() = default;
  Lease(Lease&& other) noexcept { *this = std::move(other); }
  Lease& operator=(Lease&& other) noexcept {
    std::swap(free_bytes_, other.free_bytes_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Lease() { Resize(0); }

  std::uint64_t bytes() const { return static_cast<std::uint64_t>(bytes_); }

  // May overdraw the budget.
  void Resize(std::uint64_t bytes) {
    const std::int64_t old_bytes = std::exchange(bytes_, static_cast<std::int64_t>(bytes));
    if (free_bytes_ != nullptr) *free_bytes_ += old_bytes - bytes_;
  }

 private:
  friend MemoryBudget;
  Lease(std::atomic<std::int64_t>& free_bytes, std::int64_t bytes)
      : free_bytes_(&free_bytes), bytes_(bytes) {}

  std::atomic<std::int64_t>* free_bytes_ = nullptr;
  std::int64_t bytes_ = 0;
};

// Counts memory; it allocates none. Any thread may use it, and it must outlive its leases.
class MemoryBudget {
 public:
  // Zero gives the budget that all jobs without one of their own share.
  static std::shared_ptr<MemoryBudget> OfSize(std::uint64_t bytes);

  explicit MemoryBudget(std::uint64_t bytes);

  std::uint64_t total_bytes() const { return total_bytes_; }
  std::uint64_t free_bytes() const;

  // For memory that the job cannot do without, so it may overdraw.
  Lease Take(std::uint64_t bytes);
  // Succeeds only if `keep_free` more bytes remain afterwards.
  std::optional<Lease> TryTake(std::uint64_t bytes, std::uint64_t keep_free = 0);

 private:
  std::uint64_t total_bytes_;
  std::atomic<std::int64_t> free_bytes_;
};

}  // namespace spillway::detail
