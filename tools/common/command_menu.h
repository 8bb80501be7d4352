// Picks a command by its name, and lets it parse the rest of the arguments itself.
#pragma once

#include <span>
#include <string_view>

#include "jobs.h"

namespace spillway::tools {

// Returns the exit code. `program` is what came before the name, such as "spillway example".
int Dispatch(std::string_view program, std::span<const jobs::BundledJob> commands, int argc,
             char** argv);

}  // namespace spillway::tools
