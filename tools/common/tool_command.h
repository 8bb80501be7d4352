// The command line of a command that is not itself a job.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "program/help_text.h"

namespace spillway::tools {

struct ToolFlag {
  detail::HelpEntry entry;  // Its names are a literal. Without a value's name, it is a switch.
  std::function<void(std::string_view)> set;
};

ToolFlag SwitchFlag(std::string_view names, std::string_view help, bool& value);
ToolFlag TextFlag(std::string_view names, std::string_view value_name, std::string_view help,
                  std::string& value);

struct ToolCommand {
  std::string_view name;      // Such as "spillway logs".
  std::string_view operands;  // For the help, such as "ID|NAME".
  std::string_view description;
  std::string_view examples = {};
  std::vector<ToolFlag> flags = {};
  // Whether the first operand begins another command line, whose flags are its own.
  bool wraps_job = false;
};

// Sets the flags and returns the operands, or returns nothing after printing the help. Throws
// Error(kUsage).
std::optional<std::vector<std::string>> ParseToolCommand(const ToolCommand& command, int argc,
                                                         char** argv);

// The same, and then calls `run` with the operands. Returns the exit code, as ExitCodeOf does.
int RunToolCommand(const ToolCommand& command, int argc, char** argv,
                   const std::function<int(const std::vector<std::string>&)>& run);

}  // namespace spillway::tools
