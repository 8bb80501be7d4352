#pragma once

#include "definition.h"

namespace spillway::workflow {

// Throws Error(kUsage) for an unknown target, a cycle, or forks and joins that do not pair, also in
// sub-workflows. Fills in what the engine needs to know of the graph's shape.
void CheckGraph(Definition& definition);

}  // namespace spillway::workflow
