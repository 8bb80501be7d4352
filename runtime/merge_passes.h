#pragma once

#include <vector>

#include "job_state.h"
#include "merge_plan.h"
#include "run_store.h"

namespace spillway::detail {

// Merges disk runs until at most the plan's factor remain. Runs in memory stay as they are. Each
// merge is cut into slices, so even a single one keeps every worker busy.
void MergeDownToFactor(JobState& job, const MergePlan& plan, std::vector<StoredRun>& runs);

}  // namespace spillway::detail
