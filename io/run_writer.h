#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <spillway/byte_buffer.h>
#include <spillway/detail/record.h>
#include <spillway/files.h>

#include "block_codec.h"
#include "pages.h"
#include "sorted_run.h"
#include "spill_files.h"

namespace spillway::detail {

// What all runs of a job have in common.
struct RunFormat {
  std::size_t block_bytes = 0;
  SpillCodec codec = SpillCodec::kNone;
  bool has_order = false;
  // Whether a prefix of a key can stand for it in the index, as it can in plain byte order.
  bool can_shorten_keys = false;

  std::size_t order_bytes() const { return has_order ? sizeof(std::uint64_t) : 0; }
};

// Writes one run after another, reusing its buffers. Use from one thread at a time.
class RunWriter {
 public:
  static constexpr std::size_t kDiskBufferBytes = 256 * kKiB;

  // `writer` tells this one apart from others that share `files`.
  RunWriter(const RunFormat& format, SpillFiles& files, std::size_t writer);

  // Enough memory for a run of these records, given their StoredBytes.
  std::size_t MemoryFor(std::size_t stored_bytes, std::size_t records,
                        std::size_t partitions) const;

  // A run goes to `memory`, which is replaced if it proves too small, or to disk if that is empty.
  void Begin(Pages memory, std::uint64_t index_spacing_bytes);
  // Records come in order, each with its shared columns set.
  void Append(std::uint32_t partition, std::span<const Record> records);
  SortedRun Finish();
  bool writes_to_disk() const { return !in_memory_; }

 private:
  Pages& buffer() { return in_memory_ ? run_.memory : disk_buffer_; }
  void OpenBlock(std::uint32_t partition, const Record& first);
  void CloseBlock();
  void Grow(std::size_t bytes);
  void Flush(std::size_t alignment_bytes);

  RunFormat format_;
  SpillFiles& files_;
  std::size_t writer_;
  BlockCodec codec_;
  Pages disk_buffer_;
  ByteBuffer compressed_;

  SortedRun run_;
  bool in_memory_ = false;
  std::uint64_t index_spacing_bytes_ = 0;
  std::uint64_t last_indexed_ = 0;
  std::uint32_t partition_ = 0;
  // Positions in buffer(). No block is open while they are equal.
  std::size_t block_begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace spillway::detail
