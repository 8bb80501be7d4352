#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <spillway/files.h>

namespace spillway::detail {

// An input as it was when the job started. A file that grows is read to this size.
struct ListedFile {
  std::string path;        // "-" is standard input.
  bool is_stream = false;  // It must be read front to back, to whatever end it has.
  bool is_pipe = false;    // A stream that cannot be read a second time.
  bool is_device = false;  // Such as a terminal, or /dev/zero.
  std::uint64_t bytes = 0;
  std::size_t number = 0;  // Its place in the list.
  std::int64_t modified_seconds = 0;
  dev_t device = 0;
  ino_t inode = 0;
  std::uint64_t fingerprint = 0;  // Of its first bytes; zero unless it was opened then.

  std::string name() const { return path == "-" ? "standard input" : path; }
};

// Calls `perform` with each number below `count`, on any threads.
using ShareWork =
    std::function<void(std::size_t count, const std::function<void(std::size_t)>& perform)>;

// The files in input order. Throws Error for a path or glob that leads nowhere, though
// a path is left out instead if damaged files are passed over. Paths are no longer looked at once
// there are `most` files. With `share`, several threads look up those of a large directory or glob.
std::vector<ListedFile> ListFiles(const Files& files, std::size_t most = SIZE_MAX,
                                  const ShareWork& share = {});

}  // namespace spillway::detail
