#include <deque>
#include <exception>
#include <span>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <spillway/main.h>

#include "jobs.h"
#include "streaming/child.h"
#include "streaming/error_stream.h"
#include "streaming/formats.h"
#include "streaming/hadoop_flags.h"
#include "streaming/java_classes.h"
#include "streaming/streaming_job.h"

namespace spillway::jobs::streaming {
namespace {

// A command's failure says all, so the engine's words around it are dropped.
[[noreturn]] void RethrowPlainly(const Error& error, std::deque<std::string>& error_lines) {
  try {
    if (error.cause()) std::rethrow_exception(error.cause());
  } catch (const ChildFailure& failure) {
    error_lines = failure.last_error_lines;
    throw Error(ErrorCode::kUserCode,
                fmt::format("{}{}", failure.what(),
                            error_lines.empty() ? "" : "; its standard error ended:"));
  } catch (...) {  // NOLINT(bugprone-empty-catch): the error says what it was.
  }
  throw error;
}

int StreamingProgram(int argc, char** argv) {
  HadoopFlags flags(std::span(argv, static_cast<std::size_t>(argc)).subspan(1));
  const Program program{
      .name = "spillway streaming",
      .description = "Runs a Hadoop Streaming job: its mapper and reducer are any programs.\n\n" +
                     HadoopFlags::Help(),
      .examples =
          "spillway streaming -input in -output out -mapper cat -reducer 'uniq -c'\n"
          "spillway streaming -files map.py -input in -output out \\\n"
          "    -mapper map.py -reducer aggregate",
      .defaults = {.partitioner = Partitioner::kHadoop},
      .part_names = [&](const Settings& settings) {
        const JobConf conf(settings);
        return PartNames{.tell_side = false,
                         .extension = OutputFormat(flags.CompletedBy(conf), conf).extension()};
      }};
  std::vector<char*> arguments = {argv[0]};
  if (!flags.mistake) {
    for (std::string& word : flags.for_main) arguments.push_back(word.data());
  }

  std::deque<std::string> error_lines;
  const int exit_code = Main(
      program, static_cast<int>(arguments.size()), arguments.data(), [&](const Command& command) {
        if (flags.mistake) ThrowUsage(*flags.mistake);
        if (!flags.ignored.empty())
          command.warn(fmt::format("ignored {}", fmt::join(flags.ignored, ", ")));
        try {
          Stats stats = RunStreamingJob(flags, command);
          for (const auto& [name, count] : stats.counters) {
            if (flags.is_verbose && count != 0) command.warn(fmt::format("{}={}", name, count));
          }
          return stats;
        } catch (const Error& error) {
          RethrowPlainly(error, error_lines);
        }
      });
  for (const std::string& line : error_lines) SayAsText("  " + line);
  return exit_code;
}

}  // namespace
}  // namespace spillway::jobs::streaming

int spillway::jobs::StreamingMain(int argc, char** argv) {
  return streaming::StreamingProgram(argc, argv);
}
