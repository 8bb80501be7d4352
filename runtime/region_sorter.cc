#include "region_sorter.h"

#include <algorithm>

#include "quicksort.h"
#include "radix_sort.h"
#include "sorted_region_stream.h"

namespace spillway::detail {

StoredRun RegionSorter::Sort(const Region& region) {
  const Doing sorting(Activity::kSort);
  std::span<SortEntry> entries = Gather(region);
  const std::span<SortEntry> scratch(entries.data() + entries.size(), entries.size());
  if (job_.plan.partitions > 1) SortByPartition(entries, scratch);

  builder_.Begin(region.stored_bytes, region.records, RunBuilder::Combining::kIfJobDoes);
  while (!entries.empty()) {
    const std::uint32_t partition = entries.front().partition();
    const std::span<SortEntry> part(
        entries.begin(), std::ranges::upper_bound(entries, partition, {}, &SortEntry::partition));
    SortKeys(part, scratch, region.base);
    SortedRegionStream sorted(job_, region, entries, part.size(), frames_);
    entries = entries.subspan(part.size());
    const Doing storing(builder_.writes_to_disk() ? Activity::kSpill : Activity::kSort);
    builder_.Add(partition, sorted, CombinedStream::From::kRing);
  }
  return builder_.Finish();
}

StoredRun RegionSorter::StoreAlone(Record record, std::uint32_t partition) {
  record.set_shared(0);
  builder_.Begin(StoredBytes(record), 1, RunBuilder::Combining::kNo);
  WriteSorted(partition, {&record, 1});
  return builder_.Finish();
}

StoredRun RegionSorter::StoreDense(DenseTable& table) {
  builder_.Begin(table.stored_bytes(), table.size(), RunBuilder::Combining::kNo);
  table.Drain([&](std::string_view packed) {
    job_.session.cancellation.Check();
    ForEachBatch(packed, [&](std::span<const Record> batch) { WriteSorted(0, batch); });
  });
  return builder_.Finish();
}

void RegionSorter::WriteSorted(std::uint32_t partition, std::span<const Record> records) {
  if (job_.sampler) job_.sampler->Observe(records);
  builder_.AddUncombined(partition, records);
}

// Copies the entries out of the ring in input order, which the stable sorts then keep among ties.
// Leaves in `frames_` what it takes to look up a record's order.
std::span<SortEntry> RegionSorter::Gather(const Region& region) {
  const std::size_t bytes = region.records * Ring::kRingBytesPerRecord;
  if (sort_space_.size() < bytes) {
    sort_space_ = Pages();
    sort_space_ = Pages(std::min(bytes + bytes / 4, std::max(bytes, job_.plan.ring_bytes)));
    sort_space_.FaultIn(bytes);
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
  const auto less = [=](const SortEntry& a, const SortEntry& b) {
    const int comparison = order.Compare(a.Key(records), b.Key(records));
    if (comparison != 0) return comparison < 0;
    return has_order ? a.prefix < b.prefix : a.Key(records) < b.Key(records);
  };
  // A dense table drains in numeric order, which a comparator often keeps or reverses.
  if (std::is_sorted(entries.begin(), entries.end(), less)) return;
  if (std::is_sorted(entries.rbegin(), entries.rend(), less))
    return void(std::ranges::reverse(entries));
  Quicksort(entries, less);
}

}  // namespace spillway::detail
