// How a list of files is divided into splits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "listing.h"
#include "pages.h"
#include "split.h"

namespace spillway::detail {

// Opening a file costs about as much as mapping this many bytes.
inline constexpr std::uint64_t kBytesPerOpen = 4 * kKiB;

// Files that follow each other in input order, as plain data, and the numbers of their splits.
struct FileGroup {
  enum class Kind : std::uint8_t {
    kStream,      // One file that is cut as it is read, into at most `number_count` splits.
    kLargeFile,   // One file, or a range of one, of `number_count` parts.
    kSmallFiles,  // Whole files that share one split.
  };

  Kind kind = Kind::kSmallFiles;
  std::size_t first_file = 0;
  std::size_t file_count = 1;
  std::uint64_t bytes = 0;
  std::uint64_t first_number = 0;
  std::uint64_t number_count = 1;
};

// The groups in the order in which they are to start. Files are streams if listed as such, if
// `is_compressed` says so, or if the framing is not splittable.
std::vector<FileGroup> PlanFiles(std::span<const ListedFile> files,
                                 const std::vector<bool>& is_compressed, bool is_splittable,
                                 const SplitSettings& settings);

}  // namespace spillway::detail
