#pragma once

#include <fcntl.h>

#include <cstdint>
#include <string_view>
#include <utility>

#include "file.h"
#include "pages.h"

namespace spillway::detail {

// A new file that will be synced. Its data starts on its way to the disk as it is written, so that
// the sync has little left to wait for.
class DurableFile {
 public:
  explicit DurableFile(File file) : file_(std::move(file)) {}

  File& file() { return file_; }

  void Write(std::string_view bytes) {
    file_.Write(bytes);
    written_ += bytes.size();
    if (const std::uint64_t whole = RoundDown(written_, kWritebackBytes); whole > started_) {
      // Errors show up again in the sync.
      sync_file_range(file_.descriptor(), static_cast<off_t>(started_),
                      static_cast<off_t>(whole - started_), SYNC_FILE_RANGE_WRITE);
      started_ = whole;
    }
  }

 private:
  static constexpr std::uint64_t kWritebackBytes = 8 * kMiB;

  File file_;
  std::uint64_t written_ = 0;
  std::uint64_t started_ = 0;
};

}  // namespace spillway::detail
