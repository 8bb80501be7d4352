// The merge with which each of Hadoop's map tasks ends.
#pragma once

#include <cstdint>
#include <vector>

#include "job_state.h"
#include "run_builder.h"
#include "run_store.h"

namespace spillway::detail {

// What a worker needs for it.
std::uint64_t SpillMergeBytes(const Options& options, const RunFormat& format);

// Merges a task's spills into one run, in passes under the sort factor. Only the last pass
// combines, and only if there were enough spills.
void MergeSpills(JobState& job, RunBuilder& builder, std::vector<StoredRun>& spills);

}  // namespace spillway::detail
