#pragma once

#include <fcntl.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>
#include <utility>

#include <spillway/error.h>

#include "file_writer.h"
#include "pages.h"

namespace spillway::detail {

// Runs the syncs that follow the renaming of an output. It is too late to keep the old one, so a
// failure says that.
inline void SyncPublished(const std::filesystem::path& output, const std::function<void()>& sync) {
  try {
    sync();
  } catch (const Error& error) {
    throw Error(ErrorCode::kIo, output.string() + " was written, but may not survive a crash",
                error.system_error().value());
  }
}

// A new file that will be synced. Its data starts on its way to the disk as it is written, so that
// the sync has little left to wait for.
class DurableFile {
 public:
  explicit DurableFile(File file) : writer_(std::move(file)) {}

  // For output that will not be synced after all.
  FileWriter& writer() { return writer_; }
  File& file() { return writer_.file(); }

  void Write(std::string_view bytes) {
    writer_.Write(bytes);
    written_ += bytes.size();
    if (const std::uint64_t whole = RoundDown(written_, kWritebackBytes); whole > started_) {
      // Errors show up again in the sync.
      sync_file_range(writer_.file().descriptor(), static_cast<off_t>(started_),
                      static_cast<off_t>(whole - started_), SYNC_FILE_RANGE_WRITE);
      started_ = whole;
    }
  }

 private:
  static constexpr std::uint64_t kWritebackBytes = 8 * kMiB;

  FileWriter writer_;
  std::uint64_t written_ = 0;
  std::uint64_t started_ = 0;
};

}  // namespace spillway::detail
