#pragma once

#include <spillway/detail/engine.h>

#include "job_state.h"

namespace spillway::detail {

// The ReduceTasks of a job: merges its runs slice by slice, and reduces them into the open sink.
void RunReduceSide(JobState& job, const OutputOps& output);

// What a merge of all of a job's runs may use.
Lease LeaseMergeMemory(Session& session);
// Whether each part has to go through one reducer, from end to end.
bool ReducesWholeParts(const JobOps& job);

}  // namespace spillway::detail
