#include "run_builder.h"

#include <optional>
#include <utility>

#include <spillway/error.h>

#include "padded_string.h"
#include "record_order.h"
#include "task_attempt.h"
#include "trimmed_values.h"

namespace spillway::detail {

RunBuilder::RunBuilder(JobState& job, std::size_t slot)
    : job_(job), writer_(job.plan.run_format, job.session.spill_files, slot) {}

RunBuilder::RunBuilder(JobState& job, SpillFiles& files)
    : job_(job), writer_(job.plan.run_format, files, 0), may_use_memory_(false) {}

void RunBuilder::Begin(std::size_t stored_bytes, std::size_t records, Combining combining) {
  combines_ = combining == Combining::kIfJobDoes && job_.session.options.combines_in_map &&
              job_.ops.has_combiner();
  if (combines_ && job_.ops.combine_groups != nullptr) counters_.combine_input_records += records;
  const std::size_t bytes = writer_.MemoryFor(stored_bytes, records, job_.plan.partitions);
  std::optional<Lease> lease = may_use_memory_ ? job_.runs.TryLeaseMemory(bytes) : std::nullopt;
  Pages memory = lease ? Pages(bytes) : Pages();
  // Combining may leave most of it unused.
  if (!combines_) memory.FaultIn(bytes);
  writer_.Begin(std::move(memory), job_.runs.index_spacing_bytes());
  lease_ = lease ? std::move(*lease) : Lease();
}

void RunBuilder::Add(std::uint32_t partition, RecordStream& sorted, CombinedStream::From from) {
  const JobOps& ops = job_.ops;
  if (combines_ && ops.combine_groups != nullptr) return CombineGroups(partition, sorted);
  const bool combines_pairs = combines_ && ops.combines_pairs;
  const bool has_whole_values = combines_pairs || from == CombinedStream::From::kRing;
  CombinedStream combined(sorted, from, ops, job_.plan.max_record_bytes, counters_);
  RecordStream& stream = combines_pairs ? combined : sorted;
  for (auto batch = stream.NextBatch(); !batch.empty(); batch = stream.NextBatch()) {
    if (has_whole_values && TrimsValues(ops)) TrimValues(batch);
    writer_.Append(partition, batch);
  }
}

// For a combiner that is written as a reducer. Its output is not sorted again, only checked.
void RunBuilder::CombineGroups(std::uint32_t partition, RecordStream& sorted) {
  const KeyOrder& order = job_.ops.order;
  std::optional<std::string_view> previous;
  PaddedString last_key;
  const auto write = [&](std::string_view packed) {
    return ForEachBatch(packed, [&](std::span<Record> batch) {
      for (Record& record : batch) {
        if (previous && order.Compare(*previous, record.key()) > 0) {
          throw Error(
              ErrorCode::kUsage,
              "a combiner must emit the key that it is given, and so keep the keys in order");
        }
        if (previous) record.set_shared(SharedColumns(order, *previous, record.key()));
        previous = record.key();
      }
      previous = last_key.Assign(batch.back().key());
      writer_.Append(partition, batch);
    });
  };
  TaskAttempt task(job_, emit_buffer_,
                   {.activity = "combining", .consume = write, .partition = partition});
  if (const auto failure = task.Reduce(job_.ops.combine_groups, sorted))
    std::rethrow_exception(failure);
  counters_.combine_output_records += task.emitted_records();
  counters_.Add(task.counters());
}

StoredRun RunBuilder::Finish() {
  SortedRun run = writer_.Finish();
  lease_.Resize(run.memory.size());
  if (run.on_disk()) {
    counters_.spilled_bytes += run.bytes;
    counters_.spilled_records += run.records;
  }
  return {std::exchange(lease_, {}), std::move(run)};
}

}  // namespace spillway::detail
