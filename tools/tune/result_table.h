// A row for each setting.
#pragma once

#include <string>

#include "common/rows_text.h"
#include "results.h"

namespace spillway::tune {

// Its rows are as in the results.
using ResultTable = tools::TextTable;

// With units, and rounded.
ResultTable TableForPeople(const Results& results);

// A table for people, or else plain numbers in seconds and bytes.
std::string RowsText(const Results& results, jobs::RowStyle style);

}  // namespace spillway::tune
