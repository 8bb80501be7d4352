#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <string_view>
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

// A job's temporary files. They have no names, so not even a kill leaves them behind, and each
// holds many runs, so the descriptor limit does not matter. Any thread may use this.
class SpillFiles {
 public:
  // An empty `directory` means $TMPDIR, or else /var/tmp, as /tmp is often memory. Any other
  // must be usable, so that a mistake in it does not wait for the first spill.
  SpillFiles(std::filesystem::path directory, std::size_t writers);

  // Writers are spread over the files, because writes to one file take turns.
  Extent Append(std::size_t writer, std::string_view bytes);

  const std::filesystem::path& directory() const { return directory_; }

 private:
  struct Slot {
    std::mutex opening;
    File file;
    std::atomic<std::uint64_t> end = 0;
  };

  File Create() const;

  std::filesystem::path directory_;
  std::vector<Slot> slots_;
};

}  // namespace spillway::detail
