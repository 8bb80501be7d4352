#include "trial.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>

#include <spillway/error.h>

#include "../job_flags.h"
#include "../overwrite_guard.h"
#include "listing.h"
#include "stand_in_sink.h"

namespace spillway::detail {
namespace {

namespace fs = std::filesystem;

bool IsWithin(const fs::path& path, const fs::path& directory) {
  std::error_code unknown;
  const auto resolved = [&](const fs::path& given) {
    return fs::weakly_canonical(fs::absolute(given, unknown), unknown);
  };
  const fs::path way = resolved(path).lexically_relative(resolved(directory));
  return !way.empty() && *way.begin() != "..";
}

}  // namespace

std::unique_ptr<Trial> Trial::FromEnvironment() {
  const char* const number = std::getenv(kTrialVariable);
  if (number == nullptr) return nullptr;
  const int descriptor = FlagValue(kTrialVariable, number).Whole(STDERR_FILENO + 1);
  unsetenv(kTrialVariable);
  File channel = File::Duplicate(descriptor, kTrialVariable);
  close(descriptor);
  return std::make_unique<Trial>(std::move(channel));
}

Trial::Trial(File channel)
    : channel_(std::move(channel)),
      request_(UnpackRequest(ContentsOf(channel_))),
      digester_(request_.sums_records) {}

Program Trial::WithPlan(Program program) const {
  program.defaults.like_hadoop |= request_.like_hadoop;
  return program;
}

void Trial::TakeOver(Invocation& invocation) {
  Command& command = invocation.command;
  Options& options = command.options;
  const int given_reducers = options.reducers;
  for (const auto& [name, value] : request_.flags) JobFlagNamed(name).set(command, {name, value});
  report_.needs_output_dir =
      !invocation.output_directory && NeedsOutputDirectory(options, given_reducers);

  ProtectFromResults(invocation);
  // The overwrite guard keeps these apart from the inputs that globs and directories hold.
  invocation.account_files.append_range(request_.result_files);
  report_.drops_accounts = !std::exchange(invocation.accounts, {}).empty();
  options.profile = false;
  command.sink =
      StandInSink({.path = invocation.output_file.value_or(""),
                   .is_directory = invocation.output_directory || report_.needs_output_dir},
                  options.temp_dir, digester_);
}

void Trial::ProtectFromResults(const Invocation& invocation) const {
  for (const std::string& path : request_.result_files) {
    const auto is_same = [&](const std::string& other) { return IsSameFile(path, other); };
    if (std::ranges::any_of(invocation.named_paths, is_same) ||
        (invocation.output_directory && IsWithin(path, *invocation.output_directory))) {
      throw Error(ErrorCode::kUsage, "writing " + path + " would touch the job's own files");
    }
  }
}

void Trial::ListInputs(const Files& files) {
  if (!request_.lists_inputs) return;
  if (!Summarize(files).can_reread) {
    throw Error(ErrorCode::kUsage,
                "standard input or a pipe cannot be read again for each run; name a file");
  }
  for (ListedFile& file : ListFiles(files)) report_.inputs.push_back(std::move(file.path));
}

Stats Trial::Run(const Command& command, const std::function<Stats(const Command&)>& run) {
  Command trial = command;
  trial.add_input = [&](const Files& files) {
    command.add_input(files);
    ListInputs(files);
  };
  trial.add_output = [](const std::string& path) {
    throw Error(ErrorCode::kUsage,
                "a trial would write " + path +
                    "; leave it out, or have the program get it from Command::further_output");
  };
  trial.further_output = [&](const std::string& path) {
    command.add_output(path);
    // No named output of a task has a slash in its name.
    return StandInSink({.name = "/" + path, .path = path == "-" ? "" : path},
                       command.options.temp_dir, digester_);
  };
  ListInputs(command.input);
  report_.stats = run(trial);
  report_.output = digester_.Finish();
  channel_.Write(Pack(report_), channel_.Status().st_size);
  return report_.stats;
}

}  // namespace spillway::detail
