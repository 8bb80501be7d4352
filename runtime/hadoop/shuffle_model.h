#pragma once

#include <span>

#include <spillway/options.h>

#include "counters.h"
#include "run_writer.h"
#include "sorted_run.h"

namespace spillway::detail {

// Counts the merges that Hadoop's reducers make before their last, when the map outputs outgrow
// their heap. Each reducer is taken to get an equal share of every output. These merges never
// combine, so their cost is known without making them.
void CountReducerPasses(std::span<const SortedRun* const> map_outputs, const RunFormat& format,
                        const Options& options, Counters& counters);

}  // namespace spillway::detail
