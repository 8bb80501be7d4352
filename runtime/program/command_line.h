#pragma once

#include <optional>
#include <string>

#include <spillway/main.h>

namespace spillway::detail {

struct Invocation {
  Command command;
  bool writes_standard_output = false;
  bool keeps_going = false;
  SinkPtr stats_sink;  // Null without --stats.
  std::optional<std::string> output_file;
  std::optional<std::string> stats_file;
};

// Also fills the program's own flags. Returns nothing after printing the help. Throws
// Error(kUsage) if the arguments make no sense.
std::optional<Invocation> ParseCommandLine(const Program& program, const std::string& name,
                                           int argc, char** argv);

}  // namespace spillway::detail
