// A run is a sequence of blocks, the same in memory and on disk, and holds no pointers:
//
//   BlockHeader | records of one partition, each followed by its u64 order if the job needs that
//
// On disk a block has a checksum, and is compressed if that makes it smaller.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "pages.h"
#include "run_index.h"
#include "spill_files.h"

namespace spillway::detail {

struct BlockHeader {
  std::uint64_t checksum;  // Of the rest of the block.
  std::uint32_t stored_bytes;
  std::uint32_t raw_bytes;
  std::uint64_t partition;
};
static_assert(sizeof(BlockHeader) == 24);

// `block` begins with its header.
std::uint64_t BlockChecksum(std::string_view block);

struct SortedRun {
  Pages memory;  // Empty if the run is on disk.
  struct Placed {
    std::uint64_t run_offset;
    Extent extent;
  };
  std::vector<Placed> extents;

  RunIndex index;
  std::uint64_t bytes = 0;
  std::uint64_t raw_bytes = 0;  // Before compression.
  std::uint64_t records = 0;
  std::size_t largest_block_bytes = 0;  // Raw, with its header.

  bool on_disk() const { return !extents.empty(); }

  void AddExtent(const Extent& extent);
  // Continues this disk run with one whose records all come later.
  void Append(const SortedRun& later);
  // Reads from a disk run. Throws Error if its file is unreadable or too short.
  void Read(std::span<char> to, std::uint64_t offset) const;
  // Gives back the disk space of a run that will not be read again.
  void DiscardExtents() const;
  // Gives back most of the memory or disk space before `end`, which will not be read again. An
  // earlier call has done so up to `begin`.
  void DiscardBefore(std::uint64_t begin, std::uint64_t end) const;
  [[noreturn]] void ThrowDamaged() const;
};

}  // namespace spillway::detail
