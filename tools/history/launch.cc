// The launcher's side of supervisor.h.
#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <csignal>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <spillway/error.h>
#include <spillway/options.h>

#include "common/programs.h"
#include "program/flag_value.h"
#include "supervisor.h"

namespace spillway::history {
namespace {

// The control FIFO is its standard input. None of the job's environment is, as it may run as root.
void SpawnSupervisor(Words words, const detail::File& control) {
  (void)std::signal(SIGCHLD, SIG_IGN);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, control.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  const int error = posix_spawn(nullptr, words.front().c_str(), &actions, &attributes,
                                tools::ExecList(words).data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw Error(ErrorCode::kIo, "starting " + words.front(), error);
}

}  // namespace

void StartAttempt(Store& store, const Entry& entry, const Launch& launch) {
  const int attempt = entry.attempts + 1;
  const JobFolder folder(store.home(), entry.id, attempt);
  // One that an earlier server started may be on its way.
  if (folder.Connect()) return;
  try {
    const std::filesystem::path cgroup =
        launch.cgroup_parent / fmt::format("job-{}.{}", entry.id, attempt);
    SpawnSupervisor({tools::OwnProgram(tools::kManagerProgram), kSuperviseCommand,
                     store.home().path(), std::to_string(entry.id), std::to_string(attempt),
                     launch.cgroup_parent.empty() ? "" : cgroup.string()},
                    folder.Create(launch.grant, entry.uid, launch.wants_report));
  } catch (const Error& error) {
    store.EndWaiting(entry.id, State::kFailed, error.what());
    folder.Remove();
  }
}

void SettleAttempt(Store& store, Id id, int attempt) {
  store.database().Transact([&] {
    if (store.Get(id).attempts < attempt) {
      store.EndWaiting(id, State::kFailed, "its supervisor could not start it");
    }
    store.End(id, attempt, {.message = "its process was killed, or the machine went down"});
  });
  JobFolder(store.home(), id, attempt).Remove();
}

std::uint64_t MemoryAskedBy(const Words& command) {
  constexpr std::string_view kFlag = "--memory";
  std::string_view size;
  for (std::size_t i = 1; i < command.size() && command[i] != "--"; ++i) {
    const std::string_view word = command[i];
    if (command[i - 1] == kFlag) size = word;
    if (word.starts_with("--memory=")) size = word.substr(kFlag.size() + 1);
  }
  try {
    const std::uint64_t bytes = size.empty() ? 0 : detail::FlagValue(kFlag, size).Size();
    // Another program's flag may have another unit.
    return bytes >= kMinMemoryBytes ? bytes : 0;
  } catch (const Error&) {
    return 0;  // The job will say what is wrong with it.
  }
}

}  // namespace spillway::history
