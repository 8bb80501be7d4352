#pragma once

#include "batch.h"

namespace spillway::records {

// Rejects rows like "Total,,,8283", which would double a sum: a spreadsheet's label, and then only
// numbers and empty cells, some of each.
void RejectTotalRows(Batch& batch);

}  // namespace spillway::records
