// A row for each setting.
#pragma once

#include <string>
#include <vector>

#include "records/row_writer.h"
#include "results.h"

namespace spillway::tune {

struct ResultTable {
  std::vector<jobs::OutputColumn> columns;
  std::vector<std::vector<std::string>> rows;  // As in the results.
};

// With units, and rounded.
ResultTable TableForPeople(const Results& results);

// A table for people, or else plain numbers in seconds and bytes.
std::string RowsText(const Results& results, jobs::RowStyle style);

}  // namespace spillway::tune
