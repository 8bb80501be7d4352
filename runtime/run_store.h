#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "map_plan.h"
#include "memory_budget.h"
#include "session.h"
#include "sorted_run.h"

namespace spillway::detail {

struct StoredRun {
  Lease lease;  // For a run in memory.
  SortedRun run;
};

std::vector<const SortedRun*> ListRuns(const std::vector<StoredRun>& stored);

// A job's finished runs. Any thread may add one.
class RunStore {
 public:
  RunStore(Session& session, const MapPlan& plan);

  // Nothing if a run of this size has to go to disk.
  std::optional<Lease> TryLeaseMemory(std::size_t bytes);
  // Grows as the indexes reach their share of the budget, so any amount of input fits.
  std::uint64_t index_spacing_bytes() const { return index_spacing_bytes_; }

  void Add(StoredRun stored);
  std::vector<StoredRun> TakeAll();

 private:
  void ThinIndexes();

  Session& session_;
  const MapPlan& plan_;
  Lease index_lease_;
  std::atomic<std::uint64_t> index_spacing_bytes_ = 0;

  std::mutex mutex_;
  std::vector<StoredRun> runs_;
  std::uint64_t index_bytes_ = 0;
  std::uint64_t run_bytes_ = 0;
};

}  // namespace spillway::detail
