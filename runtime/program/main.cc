#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <mutex>
#include <new>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <spillway/error.h>
#include <spillway/main.h>

#include "cluster_step.h"
#include "command_line.h"
#include "exit_code.h"
#include "job_channel.h"
#include "overwrite_guard.h"
#include "progress_display.h"
#include "signal_watcher.h"
#include "trial/trial.h"

namespace spillway {
namespace {

using namespace std::chrono_literals;
using detail::Say;
using RunFunction = std::function<Stats(const Command&)>;

// What is written to a pipe usually ends up on the terminal too.
bool MayReachTerminal(int descriptor) {
  struct stat status{};
  return isatty(descriptor) != 0 || (fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode));
}

Stats RunWithProgress(const detail::Invocation& invocation, const RunFunction& run) {
  Command command = invocation.command;
  detail::ProgressDisplay display(invocation.writes_standard_output &&
                                  MayReachTerminal(STDOUT_FILENO));
  if (isatty(STDERR_FILENO) != 0 && !command.options.on_progress) {
    command.options.on_progress = [&](const Progress& progress) { display.Show(progress); };
  }
  return run(command);
}

Stats RunAndRecord(const std::string& name, detail::Invocation invocation, const RunFunction& run) {
  Command& command = invocation.command;
  // The job may be slow to notice, or be writing to a pipe that nobody reads.
  const detail::SignalWatcher signals(500ms);
  const std::stop_callback pass_on(command.options.stop_token,
                                   [&] { signals.stop_source().request_stop(); });
  command.options.stop_token = signals.stop_source().get_token();
  const std::unique_ptr<detail::JobChannel> channel = detail::JobChannel::FromEnvironment();
  if (channel) channel->Attach(name, command.options);

  try {
    // A mistake in one of these paths should not wait for the job to end.
    for (const detail::Account& account : invocation.accounts) account.sink->Open(false, 1);
    const auto start = std::chrono::steady_clock::now();
    detail::FinishedJob job{name, invocation.arguments, command.input.paths,
                            RunWithProgress(invocation, run)};
    job.command_seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    for (const detail::Account& account : invocation.accounts) {
      account.kind->write(job, *account.sink);
      account.sink->Commit();
    }
    if (channel) channel->Finish(job);
    return std::move(job.stats);
  } catch (...) {
    for (const detail::Account& account : invocation.accounts) account.sink->Abort();
    throw;
  }
}

// Returns the exit code of a command that writes a result.
int RunCommand(const std::string& name, detail::Invocation invocation, const RunFunction& run) {
  Command& command = invocation.command;
  if (invocation.keeps_going) {
    command.input.on_damaged = [&command](const Error& error) {
      command.warn(fmt::format("{} (passed over)", error.what()));
      command.mark_incomplete();
    };
  }
  detail::OverwriteGuard guard(invocation.output_file, invocation.account_files);
  command.sink = guard.Guarded(command.sink);
  command.mark_incomplete = [&] { guard.MarkIncomplete(); };
  command.add_input = [&](const Files& files) { guard.AddInput(files); };
  command.add_output = [&](const std::string& path) { guard.AddOutput(path); };
  command.before_commit = [&](std::function<void()> step) { guard.BeforeCommit(std::move(step)); };
  command.further_output = [&](const std::string& path) {
    guard.AddOutput(path);
    return detail::FileSink(path);
  };

  // Warnings wait for the progress display to give up the terminal's line.
  std::mutex mutex;
  std::vector<std::string> warnings;
  command.warn = [&](std::string_view line) {
    const std::scoped_lock lock(mutex);
    warnings.emplace_back(line);
  };
  const auto say_warnings = [&] {
    for (const std::string& warning : warnings) Say(name, warning);
  };

  guard.AddInput(command.input);
  Stats stats;
  try {
    stats = RunAndRecord(name, invocation, run);
  } catch (const std::bad_alloc&) {
    if (!guard.has_committed()) throw;
    throw Error(ErrorCode::kIo, "the output was written, but not its statistics", ENOMEM);
  } catch (...) {
    // They say why the result was not allowed to replace an input.
    if (guard.has_refused()) say_warnings();
    throw;
  }
  say_warnings();
  if (const auto ignored = command.options.settings.Unread(); !ignored.empty()) {
    Say(name, fmt::format("ignored {}", fmt::join(ignored, ", ")));
  }
  if (const std::int64_t skipped = stats.counters["MAP_SKIPPED_RECORDS"]; skipped != 0) {
    Say(name, fmt::format("skipped {} bad {}", skipped, skipped == 1 ? "record" : "records"));
  }
  return guard.is_incomplete() ? 3 : 0;
}

int RunClusterStep(const std::string& name, detail::Invocation invocation, const RunFunction& run,
                   detail::ClusterStep& step) {
  step.Prepare(invocation);
  try {
    return RunCommand(name, std::move(invocation),
                      [&](const Command& command) { return step.Run(command, run); });
  } catch (...) {
    if (!step.is_done()) throw;
    return 0;
  }
}

}  // namespace

int Main(const Program& program, int argc, char** argv, const RunFunction& run) {
  const std::string name = !program.name.empty()
                               ? program.name
                               : std::filesystem::path(argc > 0 ? argv[0] : "").filename().string();
  std::unique_ptr<detail::Trial> trial;
  std::unique_ptr<detail::ClusterStep> step;
  const int exit_code = detail::ExitCodeOf(name, [&] {
    trial = detail::Trial::FromEnvironment();
    step = detail::ClusterStep::FromEnvironment();
    std::optional<detail::Invocation> invocation =
        detail::ParseCommandLine(trial ? trial->WithPlan(program) : program, name, argc, argv);
    if (!invocation) return 0;
    if (step) return RunClusterStep(name, std::move(*invocation), run, *step);
    if (!trial) return RunCommand(name, std::move(*invocation), run);
    trial->TakeOver(*invocation);
    return RunCommand(name, std::move(*invocation),
                      [&](const Command& command) { return trial->Run(command, run); });
  });
  // What a program does next, such as removing its input, counts on a real output.
  if (trial || (step && !step->is_last())) std::_Exit(exit_code);
  return exit_code;
}

}  // namespace spillway
