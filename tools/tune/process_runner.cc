#include "process_runner.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <thread>
#include <utility>

#include <fmt/core.h>

#include "child_process.h"
#include "page_cache.h"
#include "pages.h"
#include "program/progress_display.h"

namespace spillway::tune {
namespace {

using namespace std::chrono_literals;
using detail::File;

constexpr std::size_t kMaxMessageBytes = 1000;

File MemoryFile(const char* name) {
  const int descriptor = memfd_create(name, MFD_CLOEXEC);
  if (descriptor < 0) detail::ThrowSystemError("creating", name);
  File file = File::Duplicate(descriptor, name);
  close(descriptor);
  return file;
}

std::string LastLine(const File& file) {
  const auto size = static_cast<std::size_t>(file.Status().st_size);
  std::string text(std::min(size, kMaxMessageBytes), 0);
  text.resize(file.ReadAt(text, size - text.size()));
  text.erase(text.find_last_not_of('\n') + 1);
  return text.substr(text.rfind('\n') + 1);
}

std::string FailureOf(int status, const std::string& message) {
  if (WIFSIGNALED(status)) {
    return fmt::format("the job died by signal {} ({}){}{}", WTERMSIG(status),
                       strsignal(WTERMSIG(status)), message.empty() ? "" : ": ", message);
  }
  if (WEXITSTATUS(status) == 0) return "the program ended without running a job";
  return message.empty() ? fmt::format("the job exited with {}", WEXITSTATUS(status)) : message;
}

double SecondsIn(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

}  // namespace

ProcessRunner::ProcessRunner(JobProgram program, const Arguments& arguments, std::stop_token stop)
    : program_(std::move(program)), arguments_(arguments), stop_(std::move(stop)) {}

double ProcessRunner::ElapsedSeconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

detail::TrialRequest ProcessRunner::RequestFor(const Order& order) const {
  detail::TrialRequest request{.like_hadoop = arguments_.like_hadoop,
                               .sums_records = order.sums_records};
  for (const auto& [knob, value] : order.setting)
    request.flags.emplace_back(FlagOf(knob), value.text);
  if (is_first_run_) {
    request.lists_inputs = true;
    for (const auto& [format, path] : arguments_.result_files) {
      if (path != "-") request.result_files.push_back(path);
    }
  }
  return request;
}

void ProcessRunner::Show(const Order& order) {
  if (isatty(STDERR_FILENO) == 0) return;
  std::string line(order.stage);
  if (order.steps > 1) line += fmt::format("  run {} of {}", order.step, order.steps);
  if (order.seconds_left > 0) line += "  " + detail::DescribeTimeLeft(order.seconds_left);
  status_line_.Show(line + "  " + FlagsFor(order.setting));
}

Outcome ProcessRunner::Run(const Order& order) {
  if (stop_.stop_requested()) return {.kind = Outcome::Kind::kInterrupted};
  Show(order);
  for (const std::string& path : inputs_to_evict_) {
    if (order.is_timed && !EvictFromCache(path)) still_cached_.insert(path);
  }
  const File channel = MemoryFile("a trial's report");
  const File errors = MemoryFile("a trial's messages");
  const std::string request = detail::Pack(RequestFor(order));
  channel.Write(request);
  const ChildExit exit =
      RunChild(program_, detail::kTrialVariable, channel, errors, order.seconds_allowed, stop_);

  // A terminal sends its signals to both of us, and the child may be the first to act.
  if (WIFSIGNALED(exit.status) && !exit.was_killed) std::this_thread::sleep_for(100ms);
  if (stop_.stop_requested()) return {.kind = Outcome::Kind::kInterrupted};
  if (exit.was_killed) return {.kind = Outcome::Kind::kOutOfTime};

  const int exit_code = WIFEXITED(exit.status) ? WEXITSTATUS(exit.status) : 1;
  const std::string report = detail::ContentsOf(channel).substr(request.size());
  if (report.empty() || (exit_code != 0 && exit_code != 3)) {
    return {.kind = Outcome::Kind::kFailed,
            .exit_code = exit_code == 0 ? 2 : exit_code,
            .failure = FailureOf(exit.status, LastLine(errors))};
  }
  Outcome outcome{
      .exit_code = exit_code,
      .seconds = exit.seconds,
      .cpu_seconds = SecondsIn(exit.usage.ru_utime) + SecondsIn(exit.usage.ru_stime),
      .peak_memory_bytes = static_cast<std::uint64_t>(exit.usage.ru_maxrss) * detail::kKiB,
      .report = detail::UnpackReport(report)};
  if (std::exchange(is_first_run_, false) && arguments_.cold_cache) {
    inputs_to_evict_ = std::move(outcome.report.inputs);
  }
  return outcome;
}

}  // namespace spillway::tune
