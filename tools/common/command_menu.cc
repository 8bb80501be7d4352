#include "command_menu.h"

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "program/command_line.h"
#include "program/exit_code.h"

namespace spillway::tools {
namespace {

using jobs::BundledJob;

constexpr int kWrongUsage = 2;

std::string Usage(std::string_view program, std::span<const BundledJob> commands) {
  std::string usage = fmt::format("Usage: {} COMMAND [OPTIONS] [INPUT...]\n\nCommands:\n", program);
  for (const BundledJob& command : commands)
    usage += fmt::format("  {:<16}{}\n", command.name, command.summary);
  return usage + fmt::format("\nRun '{} COMMAND --help' for its options and examples.\n", program);
}

}  // namespace

int Dispatch(std::string_view program, std::span<const BundledJob> commands, int argc,
             char** argv) {
  if (argc < 2) {
    std::fputs(Usage(program, commands).c_str(), stderr);
    return kWrongUsage;
  }
  const std::string_view name = argv[1];
  if (name == "help" && argc > 2) {
    // "help" moves into the place of the program's name.
    std::string help = "--help";
    std::vector<char*> arguments(argv + 1, argv + argc);
    arguments.insert(arguments.end(), {help.data(), nullptr});
    return Dispatch(program, commands, argc, arguments.data());
  }
  if (name == "help" || name == "--help" || name == "-h") {
    return detail::ExitCodeOf(program, [&] {
      detail::Print(Usage(program, commands));
      return 0;
    });
  }
  const auto command = std::ranges::find(commands, name, &BundledJob::name);
  if (command != commands.end()) return command->main(argc - 1, argv + 1);
  detail::Say(program, fmt::format("there is no command \"{}\" (see {} --help)", name, program));
  return kWrongUsage;
}

}  // namespace spillway::tools
