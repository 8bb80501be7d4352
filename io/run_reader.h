#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <spillway/byte_buffer.h>

#include "block_codec.h"
#include "sorted_run.h"

namespace spillway::detail {

struct RunBlock {
  std::uint64_t offset = 0;
  std::uint64_t partition = 0;
  std::string_view records;  // Padded.
};

// Reads the blocks of one run after another, reusing its buffers. Use from one thread at a time.
class RunReader {
 public:
  // `begin` and `end` are block boundaries. Reads from disk take `buffer_bytes`, or one block if
  // that is larger.
  void Open(const SortedRun& run, std::uint64_t begin, std::uint64_t end, std::size_t buffer_bytes);

  // False at the end. The block stays valid until the next call. Throws Error if the run is
  // unreadable or damaged.
  bool Next(BlockCodec& codec, RunBlock& block);

  // Frees buffers that a very large record has stretched.
  void Close();

 private:
  void Fill(std::size_t bytes);

  const SortedRun* run_ = nullptr;
  std::uint64_t offset_ = 0;
  std::uint64_t end_ = 0;
  std::size_t buffer_bytes_ = 0;
  std::string_view ahead_;  // The bytes from `offset_` on that are in memory.
  ByteBuffer stored_;
  ByteBuffer raw_;
};

}  // namespace spillway::detail
