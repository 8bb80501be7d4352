#include "run_cursor.h"

#include <algorithm>
#include <ranges>

namespace spillway::detail {
namespace {

// `without_cut` says whether the partition's own entries count if there is no cut.
std::size_t EntriesBefore(const KeyOrder& order, const SortedRun& run, std::size_t number,
                          std::uint32_t partition, const std::optional<Cut>& cut,
                          bool without_cut) {
  const auto all = std::views::iota(std::size_t{0}, run.index.size());
  return *std::ranges::partition_point(all, [&](std::size_t i) {
    const IndexEntry entry = run.index[i];
    if (entry.partition != partition) return entry.partition < partition;
    return cut ? cut->Follows(order, entry.record, number, entry.offset) : without_cut;
  });
}

std::uint64_t OffsetOfLast(const SortedRun& run, std::size_t entries) {
  return entries == 0 ? 0 : run.index[entries - 1].offset;
}

}  // namespace

std::uint64_t FirstOffsetOf(const Slice& slice, const KeyOrder& order, const SortedRun& run,
                            std::size_t number) {
  return OffsetOfLast(run, EntriesBefore(order, run, number, slice.partition, slice.begin, false));
}

void RunCursor::Open(const Scope& scope, const SortedRun& run, std::size_t number) {
  const Slice& slice = *scope.slice;
  const std::size_t before_end =
      EntriesBefore(scope.order, run, number, slice.partition, slice.end, true);
  const std::uint64_t end =
      before_end < run.index.size() ? run.index[before_end].offset : run.bytes;
  const std::uint64_t begin = std::min(FirstOffsetOf(slice, scope.order, run, number), end);

  reader_.Open(run, begin, end, scope.buffer_bytes);
  number_ = number;
  may_end_from_ = OffsetOfLast(run, before_end);
  has_begun_ = !slice.begin;
  has_ended_ = false;
}

std::string_view RunCursor::NextRecords(Scope& scope) {
  const Slice& slice = *scope.slice;
  for (RunBlock block; !has_ended_ && reader_.Next(scope.codec, block);) {
    if (block.partition < slice.partition) continue;
    if (block.partition > slice.partition) break;
    if (!has_begun_) {
      block.records.remove_prefix(BytesBefore(scope, block, *slice.begin));
      has_begun_ = !block.records.empty();
    }
    if (slice.end && block.offset >= may_end_from_) {
      const std::size_t bytes = BytesBefore(scope, block, *slice.end);
      has_ended_ = bytes < block.records.size();
      block.records = block.records.substr(0, bytes);
    }
    if (!block.records.empty()) return block.records;
  }
  reader_.Close();
  return {};
}

std::size_t RunCursor::BytesBefore(const Scope& scope, const RunBlock& block,
                                   const Cut& cut) const {
  const char* at = block.records.data();
  while (at != block.records.data() + block.records.size()) {
    Prefetch(at + 1024);
    Record record;
    const char* const next = ReadRunRecord(at, scope.order_bytes, record);
    if (!cut.Follows(scope.order, record, number_, block.offset)) break;
    at = next;
  }
  return static_cast<std::size_t>(at - block.records.data());
}

}  // namespace spillway::detail
