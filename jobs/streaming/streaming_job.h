#pragma once

#include <spillway/main.h>

#include "hadoop_flags.h"

namespace spillway::jobs::streaming {

// A command's failure is the cause() of the Error, as a ChildFailure.
Stats RunStreamingJob(const HadoopFlags& given, Command command);

}  // namespace spillway::jobs::streaming
