// The spillway program: picks a command, which parses the rest of the arguments itself.
#include <algorithm>
#include <array>
#include <cstdio>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>
#include <spillway/error.h>

#include "jobs.h"
#include "tune/tune.h"

namespace {

using spillway::jobs::BundledJob;

constexpr int kWrongUsage = 2;

int Print(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) != EOF && std::fflush(stdout) == 0) return 0;
  std::perror("spillway: writing standard output");
  return 1;
}

std::string Usage(std::string_view program, std::span<const BundledJob> commands) {
  std::string usage = fmt::format("Usage: {} COMMAND [OPTIONS] [INPUT...]\n\nCommands:\n", program);
  for (const BundledJob& command : commands)
    usage += fmt::format("  {:<16}{}\n", command.name, command.summary);
  return usage + fmt::format("\nRun '{} COMMAND --help' for its options and examples.\n", program);
}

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
    arguments.push_back(help.data());
    return Dispatch(program, commands, argc, arguments.data());
  }
  if (name == "help" || name == "--help" || name == "-h") {
    return Print(Usage(program, commands));
  }
  const auto command = std::ranges::find(commands, name, &BundledJob::name);
  if (command != commands.end()) return command->main(argc - 1, argv + 1);

  const spillway::Error error(
      spillway::ErrorCode::kUsage,
      fmt::format("{0}: there is no command \"{1}\" (see {0} --help)", program, name));
  std::fprintf(stderr, "%s\n", error.what());
  return kWrongUsage;
}

int ExampleMain(int argc, char** argv) {
  return Dispatch("spillway example", spillway::jobs::Examples(), argc, argv);
}

constexpr auto kJobs = std::to_array<BundledJob>({
    {"agg", "Count, sum and rank records by their fields", spillway::jobs::AggMain},
    {"filter", "Print the records that meet conditions", spillway::jobs::FilterMain},
    {"join", "Pair the rows of two inputs by a key", spillway::jobs::JoinMain},
    {"sessions", "Find each visitor's sessions", spillway::jobs::SessionsMain},
    {"peek", "Show a file's format, fields and first records", spillway::jobs::PeekMain},
    {"wordcount", "Count each word", spillway::jobs::WordCountMain},
    {"sort", "Sort lines, or records by field or time", spillway::jobs::SortMain},
    {"streaming", "Run a Hadoop Streaming job, in any language", spillway::jobs::StreamingMain},
    {"example", "Run one of the library's example jobs", ExampleMain},
});

int TuneMain(int argc, char** argv) {
  std::array<std::string_view, kJobs.size()> names;
  std::ranges::transform(kJobs, names.begin(), &BundledJob::name);
  return spillway::tune::TuneMain(argc, argv, names);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "--version") {
    return Print("spillway " SPILLWAY_VERSION "\n");
  }
  std::vector<BundledJob> commands(kJobs.begin(), kJobs.end());
  commands.push_back({"tune", "Measure a job under other settings, and recommend flags", TuneMain});
  return Dispatch("spillway", commands, argc, argv);
}
