#pragma once

#include <cstddef>
#include <string_view>

#include <spillway/byte_buffer.h>

#include "file.h"

namespace spillway::detail {

// A write that begins and ends at multiples of this needs fewer and larger pages in the page cache,
// and takes a fifth less time.
inline constexpr std::size_t kWriteAlignmentBytes = 64 << 10;

// Writes output at a file's position. In a regular file, the end of a large piece waits for the
// next so that the writes are aligned. Use from one thread at a time.
class FileWriter {
 public:
  FileWriter() = default;
  explicit FileWriter(File file);

  File& file() { return file_; }

  void Write(std::string_view bytes);
  // Writes what is waiting.
  void Flush();

 private:
  File file_;
  bool aligns_ = false;
  bool allocates_ahead_ = false;
  ByteBuffer waiting_;
};

}  // namespace spillway::detail
