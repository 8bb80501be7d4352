#pragma once

#include <string>
#include <vector>

#include "records/row_writer.h"

namespace spillway::tools {

struct TextTable {
  std::vector<jobs::OutputColumn> columns;
  std::vector<std::vector<std::string>> rows = {};
};

// With a header, and lined up if the style is a table's.
std::string RowsText(const TextTable& table, jobs::RowStyle style = jobs::RowStyle::kTable);

}  // namespace spillway::tools
