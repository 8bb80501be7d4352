#pragma once

#include <sys/resource.h>

#include <stop_token>
#include <string>

#include "file.h"
#include "job_program.h"

namespace spillway::tune {

struct ChildExit {
  int status = 0;  // As from wait4.
  rusage usage{};
  double seconds = 0;
  bool was_killed = false;  // By us.
};

// Runs the program without a shell, with /dev/null for its input and output, and with `variable`
// set to the number under which it inherits `channel`. Kills it on a stop request or when its time
// is up.
ChildExit RunChild(const JobProgram& program, const char* variable, const detail::File& channel,
                   const detail::File& errors, double seconds_allowed, const std::stop_token& stop);

}  // namespace spillway::tune
