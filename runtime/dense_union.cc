#include "dense_union.h"

#include <algorithm>
#include <utility>

namespace spillway::detail {
namespace {

constexpr std::uint64_t kStretchesPerWorker = 4;
constexpr std::uint64_t kMinStretchKeys = 8192;
// Every worker's fixed share covers this much. Each piece may become a run.
constexpr std::uint64_t kUnitedPieceBytes = 2 * kMiB;

}  // namespace

void DenseUnion::Add(Table table) {
  const std::scoped_lock lock(mutex_);
  tables_.push_back(std::move(table));
}

std::vector<KeyRange> DenseUnion::Divide(std::size_t workers) const {
  std::vector<KeyRange> ranges;
  ranges.reserve(tables_.size());
  for (const Table& table : tables_) ranges.push_back(table.entries.range());
  std::ranges::sort(ranges, {}, &KeyRange::first);
  std::vector<KeyRange> covered;
  for (const KeyRange range : ranges) {
    if (covered.empty() || range.first > covered.back().last()) {
      covered.push_back(range);
    } else {
      covered.back().count =
          std::max(covered.back().last(), range.last()) - covered.back().first + 1;
    }
  }

  std::uint64_t keys = 0;
  for (const KeyRange range : covered) keys += range.count;
  const std::uint64_t stretch_keys =
      std::max(keys / (workers * kStretchesPerWorker) + 1, kMinStretchKeys);
  std::vector<KeyRange> stretches;
  for (const KeyRange range : covered) {
    for (std::uint64_t done = 0; done < range.count; done += stretch_keys) {
      stretches.push_back({range.first + done, std::min(stretch_keys, range.count - done)});
    }
  }
  return stretches;
}

std::uint64_t DenseUnion::Drain(KeyRange stretch,
                                const std::function<void(DenseTable&)>& consume) const {
  const FoldLayout& layout = tables_.front().entries.layout();
  const std::uint64_t piece_keys =
      std::min(kUnitedPieceBytes / (TotalBytes(layout.value_bytes) + 1), stretch.count);
  const Pages memory(DenseTable::BytesFor(layout, {0, piece_keys}));
  std::uint64_t keys = 0;
  for (std::uint64_t done = 0; done < stretch.count; done += piece_keys) {
    const KeyRange range{stretch.first + done, std::min(piece_keys, stretch.count - done)};
    DenseTable piece(layout, range, memory.data());
    for (const Table& table : tables_) {
      piece.Absorb(table.entries);
      // The page that the stretch begins in is also its neighbour's.
      const std::size_t own_from = RoundUp(table.entries.OffsetOf(stretch.first), kHugePageBytes);
      table.memory.Discard(std::max(own_from, table.entries.OffsetOf(range.first)),
                           table.entries.OffsetOf(range.last()));
    }
    keys += piece.size();
    consume(piece);
  }
  return keys;
}

}  // namespace spillway::detail
