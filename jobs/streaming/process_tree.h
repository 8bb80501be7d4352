// For a process that runs one command and answers for all that the command starts.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <optional>

namespace spillway::jobs {

struct ProcessEnding {
  int exit_code = 0;
  int signal = 0;
};

// Call before the fork. It also blocks SIGCHLD, and returns that as a set for a signalfd.
sigset_t AdoptOrphans();

// Call in the child. It gets a process group of its own and default signals, and dies with us.
void PrepareToBeCommand();

// Reaps the orphans that have ended. The command stays a zombie, so that its number still names its
// process group.
std::optional<ProcessEnding> EndingOf(pid_t command);

// The command too, and those that left its process group.
void KillDescendants(pid_t command);

}  // namespace spillway::jobs
