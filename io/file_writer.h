#pragma once

#include <string_view>

#include "file.h"

namespace spillway::detail {

// Writes output at a file's position. Each piece is one write, so those of processes that share a
// regular file do not mix. Use from one thread at a time.
class FileWriter {
 public:
  FileWriter() = default;
  explicit FileWriter(File file);

  File& file() { return file_; }

  void Write(std::string_view bytes);

 private:
  File file_;
  bool allocates_ahead_ = false;
};

}  // namespace spillway::detail
