// The spillway program: runs a job itself, and hands the other commands to the programs beside it.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "common/command_menu.h"
#include "common/programs.h"
#include "file.h"
#include "jobs.h"
#include "program/command_line.h"
#include "program/exit_code.h"
#include "tune/tune.h"

namespace {

namespace tools = spillway::tools;
using spillway::jobs::BundledJob;

int ExampleMain(int argc, char** argv) {
  return tools::Dispatch("spillway example", spillway::jobs::Examples(), argc, argv);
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
static_assert(std::ranges::equal(kJobs, tools::kJobCommands, {}, &BundledJob::name));

template <const std::string_view& Program>
int HandOver(int argc, char** argv) {
  return spillway::detail::ExitCodeOf("spillway", [&]() -> int {
    std::vector<std::string> words = {tools::OwnProgram(Program)};
    words.insert(words.end(), argv, argv + argc);
    execv(words.front().c_str(), tools::ExecList(words).data());
    spillway::detail::ThrowSystemError("starting", words.front());
  });
}

constexpr auto kTools = std::to_array<BundledJob>({
    {"tune", "Measure a job under other settings, and recommend flags", spillway::tune::TuneMain},
#ifdef SPILLWAY_HAS_WORKFLOWS
    {"workflow", "Check, run or resume a chain of jobs", HandOver<tools::kManagerProgram>},
    {"jobs", "List the workflows and jobs on record", HandOver<tools::kManagerProgram>},
    {"status", "Show how one is doing, or how it did", HandOver<tools::kManagerProgram>},
    {"logs", "Print what one has printed", HandOver<tools::kManagerProgram>},
    {"wait", "Wait for one to end", HandOver<tools::kManagerProgram>},
    {"kill", "Stop one", HandOver<tools::kManagerProgram>},
#endif
#ifdef SPILLWAY_HAS_SERVER
    {"serve", "Share this machine among queues of jobs", HandOver<tools::kServerProgram>},
    {"submit", "Hand a job or a workflow to the server", HandOver<tools::kManagerProgram>},
    {"queues", "Show the server's queues, or reload them", HandOver<tools::kManagerProgram>},
    {"token", "Get a token for the server's HTTP interface", HandOver<tools::kManagerProgram>},
#endif
});

}  // namespace

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "--version") {
    return spillway::detail::ExitCodeOf("spillway", [] {
      spillway::detail::Print("spillway " SPILLWAY_VERSION "\n");
      return 0;
    });
  }
  std::vector<BundledJob> commands(kJobs.begin(), kJobs.end());
  commands.append_range(kTools);
  return tools::Dispatch("spillway", commands, argc, argv);
}
