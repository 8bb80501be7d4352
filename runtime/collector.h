#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <spillway/byte_buffer.h>
#include <spillway/detail/record.h>

#include "adaptive_combiner.h"
#include "bundler.h"
#include "counters.h"
#include "dealer.h"
#include "gatherer.h"
#include "hadoop/soft_limit.h"
#include "job_state.h"
#include "region_sorter.h"
#include "ring.h"
#include "run_builder.h"
#include "run_store.h"
#include "shared_tables.h"

namespace spillway::detail {

// One worker slot's path from emits to runs: combine table, ring, sort. Apart from SortPublished,
// use it from one thread at a time.
class Collector {
 public:
  // A record's order is its split's number, then how many regions that split has filled.
  static constexpr int kRegionBits = 20;
  static constexpr std::uint64_t kSplitNumbers = std::uint64_t{1} << (56 - kRegionBits);

  // `announce` offers a newly published region to other threads.
  Collector(JobState& job, std::size_t slot, std::function<void()> announce,
            SharedTables* shared = nullptr);

  void BeginSplit(std::uint64_t number);
  // Takes a mapper's packed records and returns their number. Adds their size to `counters`.
  std::size_t Add(std::string_view packed, Counters& counters);
  // The same for short records, but it takes none while the combine table steps aside.
  std::size_t AddShort(std::string_view records, Counters& counters);

  // Lets a mapper fold values into the combine table itself. It then says how many.
  const TotalFinder& total_finder() const { return total_finder_; }
  void CountFolded(std::uint64_t records, Counters& counters);

  // Both take over some of what all workers have left: a shared table, or a stretch of dense ones.
  void AddShared(std::size_t bucket);
  void AddUnited(KeyRange stretch);

  // Turns all that was added into runs, and hands them to the job.
  void Seal();
  // Under task isolation, forgets all that was added since the last Seal.
  void Discard();

  // Sorts the published region, unless another thread has taken it. Any thread may call this.
  void SortPublished();

  void AddCountersTo(Counters& total) const { total.Add(sealed_counters_); }

 private:
  void MakeRoomToGather(std::size_t batch_bytes);
  void CombineWithPartitions(std::span<const Record> batch);
  void AddDrained(std::string_view packed);
  void AddDense(DenseTable& table);
  void PassOn(std::span<Record> batch);
  void Share(std::size_t bucket, std::string_view packed);
  std::size_t AppendPacked(std::string_view packed);
  void PartitionAndAppend(std::span<const Record> batch);
  void Partition(std::span<const Record> batch, std::uint32_t* partitions) const;
  void Append(std::span<const Record> batch, const std::uint32_t* partitions);
  void AppendToRing(std::span<const Record> batch, const std::uint32_t* partitions);
  bool IsRingTooSmall(const Record& next) const;
  void Publish();
  void FinishPublished();
  void EmptyRing();
  void NextOrder();
  void Keep(StoredRun run);
  void Commit(StoredRun run);
  Counters TakeCounters();

  JobState& job_;
  std::function<void()> announce_;
  Ring ring_;
  std::optional<SoftLimit> soft_limit_;  // Under Hadoop's plan, in place of the ring's threshold.
  RunBuilder builder_;
  RegionSorter sorter_;
  TotalFinder total_finder_;
  std::optional<Bundler> bundler_;
  SharedTables* shared_;
  std::optional<Dealer> dealer_;  // To those.
  std::size_t slot_;
  std::uint64_t unshared_records_;  // So many more go past them.
  std::optional<Gatherer> gatherer_;
  std::optional<AdaptiveCombiner> combiner_;
  std::uint64_t order_ = 0;
  std::size_t regions_ = 0;
  ByteBuffer rewritten_;
  ByteBuffer drained_;
  std::vector<StoredRun> uncommitted_;
  Counters sealed_counters_;
};

}  // namespace spillway::detail
