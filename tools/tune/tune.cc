#include "tune.h"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "arguments.h"
#include "job_program.h"
#include "notes.h"
#include "process_runner.h"
#include "program/command_line.h"
#include "program/exit_code.h"
#include "program/overwrite_guard.h"
#include "program/page/figures.h"
#include "program/signal_watcher.h"
#include "records/record_flags.h"
#include "result_table.h"
#include "summary.h"
#include "sweep.h"

namespace spillway::tune {
namespace {

using namespace std::chrono_literals;
using detail::Print;

// Whichever have not been written by the end leave nothing behind.
class ResultFiles {
 public:
  ResultFiles() = default;
  ResultFiles(const ResultFiles&) = delete;
  ResultFiles& operator=(const ResultFiles&) = delete;
  ~ResultFiles() {
    for (const auto& [format, sink] : sinks_) sink->Abort();
  }

  // The job's first trial keeps them apart from its own files.
  void Open(const Arguments& arguments, const JobProgram& program) {
    detail::OverwriteGuard guard(std::nullopt, {});
    guard.AddInput(program.path);
    for (const auto& [format, path] : arguments.result_files) {
      takes_standard_output_ |= path == "-";
      if (path != "-") guard.AddOutput(path);
      (sinks_[format] = detail::FileSink(path))->Open(false, 1);
    }
  }

  bool takes_standard_output() const { return takes_standard_output_; }

  // Returns the first failure, which does not keep the other files from being written.
  std::exception_ptr Write(const Summary& summary) {
    std::exception_ptr failure;
    for (const auto& [format, sink] : sinks_) {
      try {
        sink->Write({}, "", TextOf(summary, format));
        sink->Commit();
      } catch (const Error&) {
        if (!failure) failure = std::current_exception();
      }
    }
    return failure;
  }

 private:
  static std::string TextOf(const Summary& summary, ResultFormat format) {
    if (format == ResultFormat::kCsv) return RowsText(summary.results, jobs::RowStyle::kCsv);
    return format == ResultFormat::kJson ? SummaryJson(summary) : SummaryPage(summary);
  }

  std::map<ResultFormat, SinkPtr> sinks_;
  bool takes_standard_output_ = false;
};

Summary Measure(const Arguments& arguments, const JobProgram& program,
                const std::stop_token& stop) {
  ProcessRunner runner(program, arguments, stop);
  const Results results = Sweep(arguments.plan, runner);
  Summary summary{program.arguments,  arguments.cold_cache, results,
                  Recommend(results), Warnings(results),    Notes(results)};
  if (const auto& cached = runner.still_cached(); !cached.empty()) {
    summary.warnings.push_back(
        fmt::format("The cache was not cold: {}, such as {}, could not be evicted from memory.",
                    detail::page::CountOf(cached.size(), "input"), *cached.begin()));
  }
  return summary;
}

int Tune(const Arguments& arguments, const JobProgram& program) {
  // After a signal, its destructor ends the process: by then the results are written.
  const detail::SignalWatcher signals(10s);
  ResultFiles files;
  files.Open(arguments, program);
  const Summary summary = Measure(arguments, program, signals.stop_source().get_token());
  const Results& results = summary.results;
  // Nothing is known yet, not even that the result files are not the job's.
  if (results.given().samples.empty()) return 1;

  // The files come first, as a Ctrl-C may have ended whatever reads standard output.
  const std::exception_ptr failure = files.Write(summary);
  const bool prints_rows = !files.takes_standard_output();
  if (prints_rows) Print(RowsText(results, arguments.style));
  if (prints_rows && arguments.style == jobs::RowStyle::kTable) {
    Print('\n' + SummaryText(summary));
  } else {
    std::fputs(SummaryText(summary).c_str(), stderr);
  }
  if (failure) std::rethrow_exception(failure);
  return results.any_output_differs() || !results.given().failure.empty() ? 1 : 0;
}

}  // namespace

int TuneMain(int argc, char** argv) {
  return detail::ExitCodeOf("spillway tune", [&] {
    if (std::getenv(detail::kTrialVariable) != nullptr) jobs::ThrowUsage("tune is not a job");
    const std::optional<Arguments> arguments = ParseArguments(argc, argv);
    return arguments ? Tune(*arguments, FindJobProgram(arguments->job)) : 0;
  });
}

}  // namespace spillway::tune
