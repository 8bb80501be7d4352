#include "launcher.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <string_view>
#include <utility>

#include "supervisor.h"

namespace spillway::jobs::streaming {
namespace {

std::pair<Descriptor, Descriptor> SocketPair(int type) {
  std::array<int, 2> ends{};
  RequireStarted(socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()));
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

// One byte, which carries a supervisor's descriptors.
class DescriptorMessage {
 public:
  DescriptorMessage() {
    header_.msg_iov = &payload_;
    header_.msg_iovlen = 1;
    header_.msg_control = space_.data();
    header_.msg_controllen = space_.size();
  }
  DescriptorMessage(const DescriptorMessage&) = delete;
  DescriptorMessage& operator=(const DescriptorMessage&) = delete;

  void Send(int socket, const SupervisorDescriptors& descriptors) {
    auto* const part = reinterpret_cast<cmsghdr*>(space_.data());
    part->cmsg_len = CMSG_LEN(sizeof descriptors);
    part->cmsg_level = SOL_SOCKET;
    part->cmsg_type = SCM_RIGHTS;
    std::memcpy(&space_[CMSG_LEN(0)], &descriptors, sizeof descriptors);
    RequireStarted(TEMP_FAILURE_RETRY(sendmsg(socket, &header_, MSG_NOSIGNAL)));
  }

  // False once the job has ended.
  bool Receive(int socket, SupervisorDescriptors& descriptors) {
    const ssize_t bytes = TEMP_FAILURE_RETRY(recvmsg(socket, &header_, MSG_CMSG_CLOEXEC));
    std::memcpy(&descriptors, &space_[CMSG_LEN(0)], sizeof descriptors);
    return bytes > 0 && (header_.msg_flags & MSG_CTRUNC) == 0;
  }

 private:
  char byte_ = 0;
  iovec payload_{&byte_, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(SupervisorDescriptors))> space_{};
  msghdr header_{};
};

[[noreturn]] void Serve(int given_socket, const std::filesystem::path& job_folder) noexcept {
  // Signals that end the job, even by its name or its group, must leave us to clean up.
  setsid();
  prctl(PR_SET_NAME, "task-keeper");
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGCHLD})
    (void)std::signal(number, SIG_IGN);
  constexpr int kSocket = STDERR_FILENO + 1;
  dup2(given_socket, kSocket);
  closefrom(kSocket + 1);
  const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (int stream = 0; stream < kSocket; ++stream) dup2(null, stream);

  for (SupervisorDescriptors descriptors{}; DescriptorMessage().Receive(kSocket, descriptors);) {
    if (fork() == 0) {
      close(kSocket);
      Supervise(descriptors, job_folder);
    }
    for (const int descriptor : descriptors) close(descriptor);
  }
  close(kSocket);
  wait(nullptr);  // With SIGCHLD ignored, this waits for all.
  std::error_code ignored;
  std::filesystem::remove_all(job_folder, ignored);
  _exit(0);
}

}  // namespace

Launcher::Launcher(const std::filesystem::path& job_folder) {
  auto [ours, theirs] = SocketPair(SOCK_SEQPACKET);
  process_ = fork();
  RequireStarted(process_);
  if (process_ == 0) Serve(theirs.number(), job_folder);
  socket_ = std::move(ours);
}

Launcher::~Launcher() {
  socket_.Close();
  TEMP_FAILURE_RETRY(waitpid(process_, nullptr, 0));
}

Descriptor Launcher::Launch(std::span<const std::string> words, const Variables& environment,
                            const std::array<int, 3>& streams) const {
  auto [ours, theirs] = SocketPair(SOCK_STREAM);
  DescriptorMessage().Send(socket_.number(), {streams[0], streams[1], streams[2], theirs.number()});
  theirs.Close();

  std::string request = std::to_string(words.size()) + '\0';
  for (const std::string& word : words) request.append(word).push_back('\0');
  for (const auto& [name, value] : environment)
    request.append(name).append("=").append(value).push_back('\0');
  const std::size_t bytes = request.size();
  request.insert(0, reinterpret_cast<const char*>(&bytes), sizeof bytes);
  for (std::string_view rest = request; !rest.empty();) {
    const ssize_t sent =
        TEMP_FAILURE_RETRY(send(ours.number(), rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent < 0 && (errno == EPIPE || errno == ECONNRESET)) break;  // The task will find it gone.
    RequireStarted(sent);
    rest.remove_prefix(static_cast<std::size_t>(sent));
  }
  return std::move(ours);
}

}  // namespace spillway::jobs::streaming
