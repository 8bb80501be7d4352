#include "run_store.h"

#include <algorithm>
#include <utility>

namespace spillway::detail {

std::vector<const SortedRun*> ListRuns(const std::vector<StoredRun>& stored) {
  std::vector<const SortedRun*> runs;
  runs.reserve(stored.size());
  for (const StoredRun& one : stored) runs.push_back(&one.run);
  return runs;
}

RunStore::RunStore(Session& session, const MapPlan& plan)
    : session_(session), plan_(plan), index_lease_(session.budget->Take(plan.index_bytes)) {}

std::optional<Lease> RunStore::TryLeaseMemory(std::size_t bytes) {
  if (session_.options.spill == Spill::kAlways) return std::nullopt;
  return session_.budget->TryTake(bytes, plan_.merge_reserve_bytes);
}

void RunStore::Add(StoredRun stored) {
  const std::scoped_lock lock(mutex_);
  index_bytes_ += stored.run.index.memory_bytes();
  run_bytes_ += stored.run.bytes;
  runs_.push_back(std::move(stored));
  // A merge pass needs as much again for the indexes of its results. Once the entries are further
  // apart than the runs are long, there is nothing left to drop.
  while (index_bytes_ > plan_.index_bytes / 2 && index_spacing_bytes_ < run_bytes_ / runs_.size()) {
    ThinIndexes();
  }
}

void RunStore::ThinIndexes() {
  index_spacing_bytes_ =
      2 * std::max<std::uint64_t>(index_spacing_bytes_, plan_.run_format.block_bytes);
  index_bytes_ = 0;
  for (StoredRun& stored : runs_) {
    stored.run.index.Thin(index_spacing_bytes_);
    index_bytes_ += stored.run.index.memory_bytes();
  }
}

std::vector<StoredRun> RunStore::TakeAll() { return std::exchange(runs_, {}); }

}  // namespace spillway::detail
