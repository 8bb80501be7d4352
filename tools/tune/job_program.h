#pragma once

#include <string>
#include <vector>

namespace spillway::tune {

struct JobProgram {
  std::string path;
  std::vector<std::string> arguments;  // With the program's name first.
};

// `command` begins with one of the bundled jobs, a path, or a name on the PATH. Throws
// Error(kUsage), without starting anything, unless the program is built on Main: any other would
// write its real output.
JobProgram FindJobProgram(const std::vector<std::string>& command);

}  // namespace spillway::tune
