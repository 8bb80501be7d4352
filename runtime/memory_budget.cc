#include "memory_budget.h"

#include <algorithm>

#include <spillway/options.h>

#include "machine.h"

namespace spillway::detail {
namespace {

// The program's code, its libraries and the allocator's own memory.
constexpr std::uint64_t kProcessBytes = 12 * kMiB;

}  // namespace

std::shared_ptr<MemoryBudget> MemoryBudget::OfSize(std::uint64_t bytes) {
  if (bytes != 0) return std::make_shared<MemoryBudget>(bytes);
  static const auto shared =
      std::make_shared<MemoryBudget>(std::max(AvailableMemoryBytes() / 2, kMinMemoryBytes));
  return shared;
}

MemoryBudget::MemoryBudget(std::uint64_t bytes)
    : total_bytes_(bytes), free_bytes_(static_cast<std::int64_t>(bytes - kProcessBytes)) {}

std::uint64_t MemoryBudget::free_bytes() const {
  return static_cast<std::uint64_t>(std::max<std::int64_t>(free_bytes_, 0));
}

Lease MemoryBudget::Take(std::uint64_t bytes) {
  Lease lease(free_bytes_, 0);
  lease.Resize(bytes);
  return lease;
}

std::optional<Lease> MemoryBudget::TryTake(std::uint64_t bytes, std::uint64_t keep_free) {
  const auto wanted = static_cast<std::int64_t>(bytes);
  std::int64_t free = free_bytes_;
  do {
    if (free < wanted + static_cast<std::int64_t>(keep_free)) return std::nullopt;
  } while (!free_bytes_.compare_exchange_weak(free, free - wanted));
  return Lease(free_bytes_, wanted);
}

}  // namespace spillway::detail

std::uint64_t spillway::DefaultMemoryBytes() {
  return detail::MemoryBudget::OfSize(0)->total_bytes();
}
