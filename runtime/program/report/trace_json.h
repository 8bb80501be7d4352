#pragma once

#include <spillway/sink.h>

#include "program/finished_job.h"

namespace spillway::detail {

// What --trace writes: the profile in Chrome's Trace Event format, one event on each line.
void WriteTrace(const FinishedJob& job, Sink& sink);

}  // namespace spillway::detail
