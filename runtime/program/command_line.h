#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/main.h>

#include "accounts.h"

namespace spillway::detail {

struct Invocation {
  Command command;
  bool writes_standard_output = false;
  bool keeps_going = false;
  std::vector<std::string> arguments;  // After the program's name.
  std::vector<Account> accounts = {};
  std::optional<std::string> output_file;
  std::optional<std::string> output_directory;
  std::vector<std::string> account_files = {};
  std::vector<std::string> named_paths;  // Whatever on the command line may name a file.
};

// "-" is standard output.
SinkPtr FileSink(const std::string& path);

// Also fills the program's own flags. Returns nothing after printing the help. Throws
// Error(kUsage) if the arguments make no sense.
std::optional<Invocation> ParseCommandLine(const Program& program, const std::string& name,
                                           int argc, char** argv);

// Writes to standard output, and throws Error if that fails.
void Print(std::string_view text);

}  // namespace spillway::detail
