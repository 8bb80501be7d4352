#include "child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>
#include <vector>

#include <fmt/core.h>
#include <spillway/error.h>

#include "common/programs.h"

namespace spillway::tune {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// A clock's ticks would overflow without a limit.
constexpr double kLongestSeconds = 1e9;

pid_t Spawn(JobProgram program, const char* variable, const detail::File& channel,
            const detail::File& errors) {
  std::string assignment = fmt::format("{}={}", variable, channel.descriptor());
  std::vector<char*> environment = {assignment.data()};
  for (char** entry = environ; *entry != nullptr; ++entry) environment.push_back(*entry);
  environment.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, errors.descriptor(), STDERR_FILENO);
  // Onto itself, which keeps it open in the child.
  posix_spawn_file_actions_adddup2(&actions, channel.descriptor(), channel.descriptor());
  pid_t child = 0;
  const int error = posix_spawn(&child, program.path.c_str(), &actions, nullptr,
                                tools::ExecList(program.arguments).data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw Error(ErrorCode::kIo, "starting " + program.path, error);
  return child;
}

// Returns whether it killed the child. That stays unreaped, so its number cannot pass to another
// process while a kill may come.
bool AwaitOrKill(pid_t child, double seconds_allowed, const std::stop_token& stop) {
  std::atomic<bool> was_killed = false;
  // A trial's files have no names, so there is nothing for it to clean up.
  const auto kill_child = [&] {
    was_killed = true;
    kill(child, SIGKILL);
  };
  const std::stop_callback on_stop(stop, kill_child);
  const std::jthread timer([&](const std::stop_token& has_ended) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    if (!std::condition_variable_any().wait_for(lock, has_ended,
                                                Seconds(std::min(seconds_allowed, kLongestSeconds)),
                                                [&] { return has_ended.stop_requested(); })) {
      kill_child();
    }
  });
  siginfo_t ignored{};
  while (waitid(P_PID, static_cast<id_t>(child), &ignored, WEXITED | WNOWAIT) != 0) {
    if (errno != EINTR) detail::ThrowSystemError("waiting for", "the job");
  }
  return was_killed;
}

}  // namespace

ChildExit RunChild(const JobProgram& program, const char* variable, const detail::File& channel,
                   const detail::File& errors, double seconds_allowed,
                   const std::stop_token& stop) {
  // If our own parent left this ignored, there would be no status to collect.
  (void)std::signal(SIGCHLD, SIG_DFL);
  const Clock::time_point start = Clock::now();
  const pid_t child = Spawn(program, variable, channel, errors);
  ChildExit exit{.was_killed = AwaitOrKill(child, seconds_allowed, stop)};
  exit.seconds = Seconds(Clock::now() - start).count();
  wait4(child, &exit.status, 0, &exit.usage);
  return exit;
}

}  // namespace spillway::tune
