#pragma once

#include <string>
#include <vector>

#include "line_sort.h"
#include "records/record_command.h"

namespace spillway::jobs {

struct RecordSortFlags {
  std::vector<std::string> by;
  std::vector<std::string> select;
};

// Sorts records by their fields; ties stay in input order. Of the flags for lines, -n, -r, -s and
// -u apply.
Stats SortRecords(RecordCommand& command, const RecordSortFlags& flags,
                  const LineSortFlags& line_flags);

}  // namespace spillway::jobs
