#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "record_file.h"

namespace spillway::records {

struct TableOptions {
  bool is_csv = true;
  std::optional<char> delimiter;
  std::vector<std::string> columns;  // For files without a header, or in place of its names.
  std::uint64_t header_line = 0;     // From 1. With 0 the header is looked for.
};

// Works out a table's separator and header from its start, and takes the header, and any title
// above it, off the front of `text`. Returns false if that needs more of the file. A file of blank
// rows has no names. Throws Error, naming the flag that decides, if the file has two readings.
bool ReadTableHeader(TableOptions options, std::string_view file_name, bool is_whole,
                     std::string_view& text, FileLayout& layout);

}  // namespace spillway::records
