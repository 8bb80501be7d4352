#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "record_file.h"

namespace spillway::records {

struct TableOptions {
  bool is_csv = true;
  std::optional<char> delimiter;
  std::vector<std::string> columns;  // For files without a header.
};

// Works out a table's separator and header from its start, and takes the header, and any title
// above it, off the front of `text`. Returns false if that needs more of the file. A file of blank
// rows has no names.
bool ReadTableHeader(const TableOptions& options, bool is_whole, std::string_view& text,
                     FileLayout& layout);

}  // namespace spillway::records
