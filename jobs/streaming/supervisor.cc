#include "supervisor.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "descriptor.h"
#include "process_tree.h"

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
  PrepareToBeCommand();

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

void ReportEndingUntilHangUp(int socket, const sigset_t& child_signal, pid_t command,
                             const int& never_ran) {
  const Descriptor signals(signalfd(-1, &child_signal, 0));
  std::array<pollfd, 2> waits = {{{socket, POLLIN, 0}, {signals.number(), POLLIN, 0}}};
  while (signals.is_open() && waits[0].revents == 0) {
    if (poll(waits.data(), waits.size(), -1) <= 0 || waits[1].revents == 0) continue;
    signalfd_siginfo taken{};
    if (read(signals.number(), &taken, sizeof taken) < 0) return;
    const std::optional<ProcessEnding> ended = EndingOf(command);
    if (!ended) continue;
    const Ending ending{ended->exit_code, ended->signal, never_ran};
    send(socket, &ending, sizeof ending, MSG_NOSIGNAL);
    waits[1].fd = -1;
  }
}

}  // namespace

void Supervise(const SupervisorDescriptors& descriptors, const fs::path& job_folder) noexcept {
  const int socket = descriptors.back();
  const sigset_t child_signal = AdoptOrphans();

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
