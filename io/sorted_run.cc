#include "sorted_run.h"

#include <algorithm>
#include <iterator>

#include <isa-l/crc.h>

namespace spillway::detail {

std::uint64_t BlockChecksum(std::string_view block) {
  block.remove_prefix(sizeof(BlockHeader::checksum));
  // A start of all ones keeps a block of zeros from passing.
  return crc32_iscsi(reinterpret_cast<unsigned char*>(const_cast<char*>(block.data())),
                     static_cast<int>(block.size()), ~0U);
}

void SortedRun::AddExtent(const Extent& extent) {
  Extent* const last = on_disk() ? &extents.back().extent : nullptr;
  if (last != nullptr && last->file == extent.file && last->offset + last->bytes == extent.offset) {
    last->bytes += extent.bytes;
  } else {
    extents.push_back({bytes, extent});
  }
  bytes += extent.bytes;
}

void SortedRun::Append(const SortedRun& later) {
  for (std::size_t i = 0; i < later.index.size(); ++i) {
    IndexEntry entry = later.index[i];
    entry.offset += bytes;
    index.Add(entry);
  }
  for (const Placed& placed : later.extents) AddExtent(placed.extent);
  raw_bytes += later.raw_bytes;
  records += later.records;
  largest_block_bytes = std::max(largest_block_bytes, later.largest_block_bytes);
}

void SortedRun::Read(std::span<char> to, std::uint64_t offset) const {
  auto placed = std::prev(std::ranges::upper_bound(extents, offset, {}, &Placed::run_offset));
  for (; !to.empty(); ++placed) {
    const Extent& extent = placed->extent;
    const std::uint64_t skipped = offset - placed->run_offset;
    const std::size_t wanted = std::min<std::uint64_t>(to.size(), extent.bytes - skipped);
    if (extent.file->ReadAt(to.first(wanted), extent.offset + skipped) != wanted) ThrowDamaged();
    to = to.subspan(wanted);
    offset += wanted;
  }
}

void SortedRun::DiscardExtents() const {
  for (const Placed& placed : extents) placed.extent.Discard();
}

void SortedRun::DiscardBefore(std::uint64_t begin, std::uint64_t end) const {
  if (!on_disk()) return memory.Discard(begin, end);
  // Making a hole holds up the file's readers, and the space matters only to large jobs.
  constexpr std::uint64_t kHoleBytes = 32 * kMiB;
  begin = RoundDown(begin, kHoleBytes);
  end = RoundDown(end, kHoleBytes);
  for (const auto& [run_offset, extent] : extents) {
    const std::uint64_t from = std::max(begin, run_offset);
    const std::uint64_t to = std::min(end, run_offset + extent.bytes);
    if (from < to) Extent{extent.file, extent.offset + from - run_offset, to - from}.Discard();
  }
}

void SortedRun::ThrowDamaged() const { extents.front().extent.ThrowDamaged(); }

}  // namespace spillway::detail
