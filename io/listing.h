#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <spillway/files.h>
#include <spillway/types.h>

#include "quote_chain.h"

namespace spillway::detail {

// The part of a file that one process reads. It owns records as a FilePart does.
struct FileRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  QuoteState quotes = QuoteState::kOutside;  // At its start.
  bool is_sample = false;                    // Each of its splits then ends after one block.
  SPILLWAY_FIELDS(begin, end, quotes, is_sample)
};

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
  std::uint64_t fingerprint = 0;        // Of its first bytes; zero unless it was opened then.
  std::optional<FileRange> range = {};  // Unless all of it is read.
  SPILLWAY_FIELDS(path, is_stream, is_pipe, is_device, bytes, number, modified_seconds, device,
                  inode, fingerprint, range)

  FileRange range_to_read() const { return range.value_or(FileRange{.end = bytes}); }
  std::uint64_t bytes_to_read() const { return range ? range->end - range->begin : bytes; }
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
