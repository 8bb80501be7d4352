#include "supervisor.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <fstream>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "descriptor.h"

namespace spillway::jobs::streaming {
namespace {

namespace fs = std::filesystem;

void ReceiveAll(int socket, std::span<char> to) {
  if (recv(socket, to.data(), to.size(), MSG_WAITALL) != std::ssize(to)) _exit(0);
}

std::string ReceiveRequest(int socket) {
  std::size_t bytes = 0;
  ReceiveAll(socket, {reinterpret_cast<char*>(&bytes), sizeof bytes});
  std::string request(bytes, '\0');
  ReceiveAll(socket, request);
  return request;
}

void MakeTaskFolder(const fs::path& folder, const fs::path& job_folder) {
  fs::create_directory(folder);
  for (const fs::path& file : fs::directory_iterator(ShippedFolder(job_folder))) {
    fs::create_symlink(file, folder / file.filename());
  }
}

// What goes wrong here reaches the job as the command's standard error, and sets `never_ran`.
[[noreturn]] void BecomeCommand(std::string& request, const SupervisorDescriptors& descriptors,
                                const fs::path& folder, const fs::path& job_folder,
                                int& never_ran) {
  for (int stream = 0; stream < 3; ++stream) dup2(descriptors.at(stream), stream);
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int number = 1; number < NSIG; ++number) (void)std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);

  std::vector<char*> texts;
  for (std::size_t at = 0; at < request.size(); at = request.find('\0', at) + 1)
    texts.push_back(&request[at]);
  const std::ptrdiff_t words = std::stol(texts[0]);
  texts.insert(texts.begin() + 1 + words, nullptr);
  texts.push_back(nullptr);
  try {
    if (!folder.empty()) {
      MakeTaskFolder(folder, job_folder);
      fs::current_path(folder);
    }
    // Unlike execve, this has the shell run a script without a #! line.
    execvpe(texts[1], &texts[1], &texts[2 + words]);
    dprintf(STDERR_FILENO, "cannot run %s: %s%s\n", texts[1], std::strerror(errno),
            errno == ENOENT ? "; check its #! line, and that its lines do not end with CRLF" : "");
  } catch (const std::exception& error) {
    dprintf(STDERR_FILENO, "%s\n", error.what());
  }
  never_ran = 1;
  _exit(1);
}

// Reaps the orphans that have ended. The command stays a zombie, so that its number still names its
// process group.
std::optional<Ending> EndingOf(pid_t command) {
  for (;;) {
    siginfo_t status{};
    waitid(P_ALL, 0, &status, WEXITED | WNOHANG | WNOWAIT);
    if (status.si_pid == 0) return std::nullopt;
    if (status.si_pid == command) {
      return status.si_code == CLD_EXITED ? Ending{.exit_code = status.si_status}
                                          : Ending{.signal = status.si_status};
    }
    waitpid(status.si_pid, nullptr, 0);
  }
}

void ReportEndingUntilHangUp(int socket, const sigset_t& child_signal, pid_t command,
                             const int& never_ran) {
  const Descriptor signals(signalfd(-1, &child_signal, 0));
  std::array<pollfd, 2> waits = {{{socket, POLLIN, 0}, {signals.number(), POLLIN, 0}}};
  while (signals.is_open() && waits[0].revents == 0) {
    if (poll(waits.data(), waits.size(), -1) <= 0 || waits[1].revents == 0) continue;
    signalfd_siginfo taken{};
    if (read(signals.number(), &taken, sizeof taken) < 0) return;
    std::optional<Ending> ending = EndingOf(command);
    if (!ending) continue;
    ending->never_ran = never_ran;
    send(socket, &*ending, sizeof *ending, MSG_NOSIGNAL);
    waits[1].fd = -1;
  }
}

// Those that left the process group become our children as their parents die.
void KillDescendants(pid_t command) {
  kill(-command, SIGKILL);
  for (std::vector<pid_t> children = {command}; !children.empty();) {
    for (const pid_t child : children) kill(child, SIGKILL);
    for (const pid_t child : children) waitpid(child, nullptr, 0);
    children.clear();
    std::ifstream list("/proc/thread-self/children");
    for (pid_t child = 0; list >> child;) children.push_back(child);
  }
}

}  // namespace

void Supervise(const SupervisorDescriptors& descriptors, const fs::path& job_folder) noexcept {
  const int socket = descriptors.back();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  (void)std::signal(SIGCHLD, SIG_DFL);
  sigset_t child_signal;
  sigemptyset(&child_signal);
  sigaddset(&child_signal, SIGCHLD);
  sigprocmask(SIG_BLOCK, &child_signal, nullptr);

  std::string request = ReceiveRequest(socket);
  const fs::path folder = job_folder.empty() ? "" : job_folder / std::to_string(getpid());
  void* const shared =
      mmap(nullptr, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  int* const never_ran = static_cast<int*>(shared);
  const pid_t command = shared != MAP_FAILED ? fork() : -1;
  if (command == 0) BecomeCommand(request, descriptors, folder, job_folder, *never_ran);
  if (command < 0) {
    dprintf(descriptors[STDERR_FILENO], "cannot start a process: %s\n", std::strerror(errno));
    _exit(0);
  }
  for (const int stream : std::span(descriptors).first(3)) close(stream);
  ReportEndingUntilHangUp(socket, child_signal, command, *never_ran);
  KillDescendants(command);
  std::error_code ignored;
  fs::remove_all(folder, ignored);
  _exit(0);
}

}  // namespace spillway::jobs::streaming
