#pragma once

#include <string>
#include <vector>

#include <spillway/stats.h>

#include "machine.h"

namespace spillway::detail {

// All that is known of a command once its output is complete.
struct FinishedJob {
  std::string program;  // Such as "spillway sort".
  std::vector<std::string> arguments;
  std::vector<std::string> inputs;  // As they were given.
  Stats stats;
  double command_seconds = 0;  // With what came before the job, such as loading a lookup table.
  int usable_cores = UsableCores();
};

}  // namespace spillway::detail
