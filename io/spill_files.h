#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include "file.h"

namespace spillway::detail {

// Some bytes in a spill file.
struct Extent {
  const File* file = nullptr;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;

  // Gives the disk space back, if the file system can.
  void Discard() const;
  [[noreturn]] void ThrowDamaged() const;
};

// `directory`, or if that is empty $TMPDIR, or else /var/tmp, as /tmp is often memory.
std::filesystem::path TempDirectory(std::filesystem::path directory);

// A file without a name that only its owner can read. Messages call it `what`.
File CreateUnnamed(const std::filesystem::path& directory, std::string_view what);

// One temporary file without a name, created in `directory` on first use. Any thread may use it.
class SpillFile {
 public:
  const File& Open(const std::filesystem::path& directory);
  // Leaves out the end of `bytes`, if that makes the file's size a multiple of `alignment_bytes`.
  // There must be at least so many.
  Extent Append(const std::filesystem::path& directory, std::string_view bytes,
                std::size_t alignment_bytes = 1);

 private:
  friend class SpillFiles;

  std::mutex opening_;
  File file_;
  std::atomic<std::uint64_t> end_ = 0;
};

// A job's temporary files. They have no names, so not even a kill leaves them behind, and each
// holds many runs, so the descriptor limit does not matter. Any thread may use this.
class SpillFiles {
 public:
  // A `directory` that is not empty must be usable, so that a mistake in it does not wait for the
  // first spill.
  SpillFiles(const std::filesystem::path& directory, std::size_t writers);
  // Puts everything in this one empty file instead, which Close completes.
  explicit SpillFiles(File only) : files_(1) { files_.front().file_ = std::move(only); }
  void Close() { files_.front().file_.Close(); }

  // Writers are spread over the files, because writes to one file take turns.
  Extent Append(std::size_t writer, std::string_view bytes, std::size_t alignment_bytes = 1);

  const std::filesystem::path& directory() const { return directory_; }

 private:
  std::filesystem::path directory_;
  std::vector<SpillFile> files_;
};

}  // namespace spillway::detail
