#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include <spillway/byte_buffer.h>

#include "combine_table.h"
#include "counters.h"
#include "dense_table.h"
#include "dense_union.h"
#include "job_state.h"
#include "key_trend.h"
#include "memory_budget.h"
#include "pages.h"

namespace spillway::detail {

// Runs a combine table: a collector's own, or one of the SharedTables. The table grows within the
// budget while it removes duplicates or is about to, and steps aside for a while when it does not.
// Number keys that turn out to lie close together move to a dense table in front of it.
class AdaptiveCombiner {
 public:
  using ConsumeDense = std::function<void(DenseTable&)>;

  enum class Role : std::uint8_t { kOwn, kShared };

  // Keeps `finder` up to date. The two functions take a table's records when it is emptied. A
  // shared table needs only the first.
  AdaptiveCombiner(JobState& job, const FoldLayout& layout, Role role, TotalFinder& finder,
                   ConsumePacked drain, ConsumeDense drain_dense = nullptr);

  // Returns the number of records in the batch, or nothing if the batch must go to the ring.
  std::optional<std::size_t> Absorb(std::string_view batch);
  // Takes all of the records or none.
  ShortBatch AbsorbShort(std::string_view batch);
  void CountFolded(std::uint64_t records);
  // Unless it has too few keys for that to pay.
  void HandOverDense(DenseUnion& to);
  void Drain();
  void Discard();

  std::uint64_t keys() const { return table_.total_size(); }
  std::uint64_t table_bytes() const { return table_bytes_; }
  Counters& counters() { return counters_; }

 private:
  struct Limits {
    std::uint64_t unleased_bytes = 0;
    std::uint64_t sparse_bytes = 0;  // Slots of up to this size are kept sparse.
    std::uint64_t eager_bytes = 0;   // They grow to twice this even if no duplicates show.
    std::uint64_t max_bytes = 0;
    // Where others take what it does not keep, a larger table must expect so many records to each
    // of its places.
    double records_per_place = 0;
    bool may_be_dense = false;
    bool leases_stranded_bytes = false;  // A worker's fixed share covers those of its own table.
  };
  static Limits LimitsFor(const MapPlan& plan, Role role);

  std::optional<std::size_t> AbsorbHashed(std::string_view batch);
  bool Admits(std::size_t batch_bytes);
  void CountHashed(std::size_t bytes, std::size_t records, std::size_t old_size);
  bool MakeRoom(std::size_t batch_bytes);
  template <class Table>
  bool TryForSlots(Table& table, Pages& slots, std::size_t batch_bytes);
  bool IsWorthGrowing(std::size_t slot_count) const;
  std::size_t ForeseenSlots(std::size_t held_keys) const;
  bool WouldBeBusy(std::uint64_t places) const;
  double SeenRecords() const;
  std::optional<double> RemainingRecords() const;
  bool TryAddKeySpace(std::size_t batch_bytes);
  void ConsiderDense();
  void AbsorbDense(std::string_view batch);
  bool TryLease(std::uint64_t more_bytes);
  std::uint64_t BytesToLease(std::uint64_t more_bytes) const;
  void Free(Pages& pages);
  void EmptyHashed(const ConsumePacked& consume);
  void DrainDense();
  void DropDense();
  void UpdateFinder();

  JobState& job_;
  FoldLayout layout_;
  Limits limits_;
  TotalFinder& finder_;
  ConsumePacked drain_;
  ConsumeDense drain_dense_;
  Lease lease_;
  std::uint64_t table_bytes_ = 0;
  std::uint64_t stranded_bytes_ = 0;  // Freed, but perhaps kept by malloc.

  CombineTable table_;
  Pages slots_;
  Pages long_key_slots_;
  std::vector<Pages> key_spaces_;
  std::size_t used_key_spaces_ = 0;

  std::optional<DenseTable> dense_;
  Pages dense_memory_;
  ByteBuffer outside_dense_;
  std::uint64_t next_review_records_ = 0;

  // These three are since the hash table was last emptied.
  KeyTrend trend_;
  std::uint64_t hashed_bytes_ = 0;
  std::uint64_t dense_records_ = 0;

  std::uint64_t seen_bytes_ = 0;
  std::uint64_t bypass_bytes_ = 0;
  std::uint64_t bypass_factor_ = 0;
  Counters counters_;
};

}  // namespace spillway::detail
