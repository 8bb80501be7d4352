#include "region_sorter.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <utility>

#include <spillway/error.h>

#include "combined_stream.h"
#include "padded_string.h"
#include "quicksort.h"
#include "radix_sort.h"
#include "record_order.h"
#include "sorted_region_stream.h"
#include "task_attempt.h"
#include "trimmed_values.h"

namespace spillway::detail {

RegionSorter::RegionSorter(JobState& job, std::size_t slot)
    : job_(job), writer_(job.plan.run_format, job.session.spill_files, slot) {}

StoredRun RegionSorter::Sort(const Region& region) {
  const Doing sorting(Activity::kSort);
  std::span<SortEntry> entries = Gather(region);
  const std::span<SortEntry> scratch(entries.data() + entries.size(), entries.size());
  if (job_.plan.partitions > 1) SortByPartition(entries, scratch);

  Lease lease = BeginRun(region.stored_bytes, region.records);
  while (!entries.empty()) {
    const std::uint32_t partition = entries.front().partition();
    const std::span<SortEntry> part(
        entries.begin(), std::ranges::upper_bound(entries, partition, {}, &SortEntry::partition));
    entries = entries.subspan(part.size());
    SortKeys(part, scratch, region.base);
    SortedRegionStream sorted(job_, region.base, part, frames_);
    const Doing storing(writer_.writes_to_disk() ? Activity::kSpill : Activity::kSort);
    WritePartition(partition, sorted);
  }
  return FinishRun(std::move(lease));
}

StoredRun RegionSorter::StoreAlone(Record record, std::uint32_t partition) {
  record.set_shared(0);
  Lease lease = BeginRun(StoredBytes(record), 1);
  WriteSorted(partition, {&record, 1});
  return FinishRun(std::move(lease));
}

StoredRun RegionSorter::StoreDense(DenseTable& table) {
  Lease lease = BeginRun(table.stored_bytes(), table.size());
  table.Drain([&](std::string_view packed) {
    job_.session.cancellation.Check();
    ForEachBatch(packed, [&](std::span<const Record> batch) { WriteSorted(0, batch); });
  });
  return FinishRun(std::move(lease));
}

void RegionSorter::WriteSorted(std::uint32_t partition, std::span<const Record> records) {
  if (job_.sampler) job_.sampler->Observe(records);
  writer_.Append(partition, records);
}

// Copies the entries out of the ring in input order, which the stable sorts then keep among ties.
// Leaves in `frames_` what it takes to look up a record's order.
std::span<SortEntry> RegionSorter::Gather(const Region& region) {
  const std::size_t bytes = region.records * Ring::kRingBytesPerRecord;
  if (sort_space_.size() < bytes) {
    sort_space_ = Pages();
    sort_space_ = Pages(std::min(bytes + bytes / 4, std::max(bytes, job_.plan.ring_bytes)));
  }
  const bool has_order = job_.plan.run_format.has_order;
  frames_ = region.frames;
  if (has_order) std::ranges::stable_sort(frames_, {}, &Region::Frame::order);
  char* to = sort_space_.data();
  for (const Region::Frame& frame : frames_) {
    to = Copy(to, {region.base + frame.entries_offset, frame.records * sizeof(SortEntry)});
  }

  if (!has_order) frames_.clear();
  std::ranges::sort(frames_, {}, &Region::Frame::entries_offset);
  // Of neighbours with one order, the last marks where that order ends.
  const auto kept = std::unique(frames_.rbegin(), frames_.rend(),
                                [](auto& a, auto& b) { return a.order == b.order; });
  frames_.erase(frames_.begin(), kept.base());
  return {reinterpret_cast<SortEntry*>(sort_space_.data()), region.records};
}

void RegionSorter::SortKeys(std::span<SortEntry> entries, std::span<SortEntry> scratch,
                            const char* records) const {
  const KeyOrder order = job_.ops.order;
  if (order.is_bytewise()) return RadixSort(entries, scratch, records);

  // The comparator has no use for a prefix, so it holds the position that breaks ties.
  const bool has_order = job_.plan.run_format.has_order;
  for (std::size_t i = 0; i < entries.size(); ++i) entries[i].prefix = i;
  Quicksort(entries, [=](const SortEntry& a, const SortEntry& b) {
    const int comparison = order.Compare(a.Key(records), b.Key(records));
    if (comparison != 0) return comparison < 0;
    return has_order ? a.prefix < b.prefix : a.Key(records) < b.Key(records);
  });
}

void RegionSorter::WritePartition(std::uint32_t partition, RecordStream& sorted) {
  if (job_.ops.combine_groups != nullptr) return CombineGroups(partition, sorted);
  CombinedStream combined(sorted, CombinedStream::From::kRing, job_.ops, job_.plan.max_record_bytes,
                          counters_);
  RecordStream& stream = job_.ops.combine != nullptr ? combined : sorted;
  for (auto batch = stream.NextBatch(); !batch.empty(); batch = stream.NextBatch()) {
    if (TrimsValues(job_.ops)) TrimValues(batch);
    writer_.Append(partition, batch);
  }
}

// For a combiner that is written as a reducer. Its output is not sorted again, only checked.
void RegionSorter::CombineGroups(std::uint32_t partition, RecordStream& sorted) {
  const KeyOrder& order = job_.ops.order;
  std::optional<std::string_view> previous;
  PaddedString last_key;
  const auto write = [&](std::string_view packed) {
    return ForEachBatch(packed, [&](std::span<Record> batch) {
      for (Record& record : batch) {
        if (previous && order.Compare(*previous, record.key()) > 0) {
          throw Error(ErrorCode::kUsage, "a combiner must emit the key that it is given");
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

Lease RegionSorter::BeginRun(std::size_t stored_bytes, std::size_t records) {
  if (job_.ops.combine_groups != nullptr) counters_.combine_input_records += records;
  const std::size_t bytes = writer_.MemoryFor(stored_bytes, records, job_.plan.partitions);
  std::optional<Lease> lease = job_.runs.TryLeaseMemory(bytes);
  writer_.Begin(lease ? Pages(bytes) : Pages(), job_.runs.index_spacing_bytes());
  return lease ? std::move(*lease) : Lease();
}

StoredRun RegionSorter::FinishRun(Lease lease) {
  SortedRun run = writer_.Finish();
  lease.Resize(run.memory.size());
  ++counters_.runs;
  counters_.map_output_materialized_bytes += run.bytes;
  if (run.on_disk()) {
    ++counters_.spills;
    counters_.spilled_bytes += run.bytes;
    counters_.spilled_records += run.records;
  }
  return {std::move(lease), std::move(run)};
}

}  // namespace spillway::detail
