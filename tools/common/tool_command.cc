#include "tool_command.h"

#include <getopt.h>

#include <algorithm>
#include <cstddef>

#include <fmt/core.h>

#include "program/command_line.h"
#include "program/exit_code.h"
#include "records/record_flags.h"

namespace spillway::tools {
namespace {

using jobs::ThrowUsage;

constexpr int kOperandCode = 1;

// getopt_long would take a job's --output for --output-format, and its --time for --time-budget.
bool IsAbbreviation(std::string_view word, const std::vector<ToolFlag>& flags) {
  const std::string_view name = word.substr(0, word.find('='));
  return name.starts_with("--") && std::ranges::none_of(flags, [&](const ToolFlag& flag) {
           return flag.entry.names.ends_with(name);
         });
}

std::vector<std::string> ApplyFlags(const std::vector<ToolFlag>& flags, bool wraps_job, int argc,
                                    char** argv) {
  // Keep the arguments' order, and tell a missing value from an unknown flag.
  std::string letters = wraps_job ? "+:" : "-:";
  std::vector<option> options;
  std::vector<int> codes;
  for (const ToolFlag& flag : flags) {
    const std::string_view names = flag.entry.names;
    const bool takes_value = !flag.entry.value_name.empty();
    const bool has_letter = names[1] != '-';
    if (has_letter) letters += fmt::format("{}{}", names[1], takes_value ? ":" : "");
    codes.push_back(has_letter ? names[1] : 256 + static_cast<int>(codes.size()));
    // The long name ends a literal, so a NUL follows it.
    if (const std::size_t dashes = names.find("--"); dashes != names.npos) {
      options.push_back({names.data() + dashes + 2, takes_value ? required_argument : no_argument,
                         nullptr, codes.back()});
    }
  }
  options.emplace_back();

  std::vector<std::string> operands;
  optind = 0;
  for (int word = 1;; word = optind) {
    const int code = getopt_long(argc, argv, letters.c_str(), options.data(), nullptr);
    if (code == -1) break;
    if (code == '?' || IsAbbreviation(argv[word], flags)) {
      ThrowUsage(fmt::format("there is no flag {}{} (see --help)", argv[word],
                             wraps_job ? "; the job's own go after its name" : ""));
    }
    if (code == ':') ThrowUsage(fmt::format("{} needs a value", argv[word]));
    if (code == kOperandCode) {
      operands.emplace_back(optarg);
    } else {
      flags[static_cast<std::size_t>(std::ranges::find(codes, code) - codes.begin())].set(
          optarg != nullptr ? optarg : "");
    }
  }
  operands.insert(operands.end(), argv + optind, argv + argc);
  return operands;
}

std::string HelpOf(const ToolCommand& command, const std::vector<ToolFlag>& flags) {
  std::vector<detail::HelpEntry> entries;
  entries.reserve(flags.size());
  for (const ToolFlag& flag : flags) entries.push_back(flag.entry);
  std::string help = detail::HelpText({.description = std::string(command.description),
                                       .examples = std::string(command.examples),
                                       .reads_input = false},
                                      command.name, entries);
  if (!command.operands.empty()) help.insert(help.find('\n'), ' ' + std::string(command.operands));
  return help;
}

}  // namespace

ToolFlag SwitchFlag(std::string_view names, std::string_view help, bool& value) {
  return {{"Options", names, "", help}, [&value](std::string_view) { value = true; }};
}

ToolFlag TextFlag(std::string_view names, std::string_view value_name, std::string_view help,
                  std::string& value) {
  return {{"Options", names, value_name, help}, [&value, names](std::string_view text) {
            if (text.empty()) ThrowUsage(fmt::format("{} needs a value", names));
            value = text;
          }};
}

std::optional<std::vector<std::string>> ParseToolCommand(const ToolCommand& command, int argc,
                                                         char** argv) {
  bool asks_for_help = false;
  std::vector<ToolFlag> flags = command.flags;
  flags.push_back(SwitchFlag("-h,--help", "Print this help", asks_for_help));
  std::vector<std::string> operands = ApplyFlags(flags, command.wraps_job, argc, argv);
  if (asks_for_help) {
    detail::Print(HelpOf(command, flags));
    return std::nullopt;
  }
  if (command.operands.empty() && !operands.empty()) {
    ThrowUsage(fmt::format("\"{}\" is not a flag (see --help)", operands.front()));
  }
  return operands;
}

int RunToolCommand(const ToolCommand& command, int argc, char** argv,
                   const std::function<int(const std::vector<std::string>&)>& run) {
  return detail::ExitCodeOf(command.name, [&] {
    const auto operands = ParseToolCommand(command, argc, argv);
    return operands ? run(*operands) : 0;
  });
}

}  // namespace spillway::tools
