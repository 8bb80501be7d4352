#pragma once

#include <spillway/detail/engine.h>

#include "job_state.h"

namespace spillway::detail {

// The ReduceTasks of a job: merges its runs slice by slice, and reduces them into the open sink.
void RunReduceSide(JobState& job, const OutputOps& output);

}  // namespace spillway::detail
