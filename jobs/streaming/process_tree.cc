#include "process_tree.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <vector>

namespace spillway::jobs {

sigset_t AdoptOrphans() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  (void)std::signal(SIGCHLD, SIG_DFL);
  sigset_t child_signal;
  sigemptyset(&child_signal);
  sigaddset(&child_signal, SIGCHLD);
  sigprocmask(SIG_BLOCK, &child_signal, nullptr);
  return child_signal;
}

void PrepareToBeCommand() {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int number = 1; number < NSIG; ++number) (void)std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

std::optional<ProcessEnding> EndingOf(pid_t command) {
  for (;;) {
    siginfo_t status{};
    waitid(P_ALL, 0, &status, WEXITED | WNOHANG | WNOWAIT);
    if (status.si_pid == 0) return std::nullopt;
    if (status.si_pid == command) {
      return status.si_code == CLD_EXITED ? ProcessEnding{.exit_code = status.si_status}
                                          : ProcessEnding{.signal = status.si_status};
    }
    waitpid(status.si_pid, nullptr, 0);
  }
}

void KillDescendants(pid_t command) {
  kill(-command, SIGKILL);
  // The others become our children as their parents die.
  for (std::vector<pid_t> children = {command}; !children.empty();) {
    for (const pid_t child : children) kill(child, SIGKILL);
    for (const pid_t child : children) waitpid(child, nullptr, 0);
    children.clear();
    std::ifstream list("/proc/thread-self/children");
    for (pid_t child = 0; list >> child;) children.push_back(child);
  }
}

}  // namespace spillway::jobs
