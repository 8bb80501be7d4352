#include "shared_tables.h"

#include <utility>

#include "adaptive_combiner.h"

namespace spillway::detail {

struct SharedTables::Table {
  explicit Table(JobState& job)
      : combiner(job, {job.ops.key_bytes, job.ops.value_bytes, job.ops.job, job.ops.fold},
                 AdaptiveCombiner::Role::kShared, unused_finder,
                 [this](std::string_view packed) { drained.Append(packed); }) {}

  TotalFinder unused_finder;
  ByteBuffer drained;
  AdaptiveCombiner combiner;
};

SharedTables::SharedTables(JobState& job) : job_(job) {}
SharedTables::~SharedTables() = default;

bool SharedTables::Absorb(std::size_t bucket, std::string_view packed, ByteBuffer& drained) {
  const std::scoped_lock lock(buckets_[bucket].mutex);
  std::unique_ptr<Table>& table = buckets_[bucket].table;
  if (!table) table = std::make_unique<Table>(job_);
  bool is_kept = false;
  // A failure may leave the table half changed, so it must be known before the next thread comes.
  job_.session.Guard([&] { is_kept = table->combiner.Absorb(packed).has_value(); });
  drained = std::move(table->drained);
  return is_kept;
}

std::optional<std::uint64_t> SharedTables::keys() const {
  std::optional<std::uint64_t> keys;
  for (const Bucket& bucket : buckets_) {
    if (bucket.table) keys = keys.value_or(0) + bucket.table->combiner.keys();
  }
  return keys;
}

ByteBuffer SharedTables::Drain(std::size_t bucket, Counters& counters) {
  const std::unique_ptr<Table> table = std::move(buckets_[bucket].table);
  if (!table) return {};
  table->combiner.Drain();
  counters.Add(table->combiner.counters());
  return std::move(table->drained);
}

}  // namespace spillway::detail
