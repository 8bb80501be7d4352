// Each command runs under a supervisor: a process that adopts all that the command starts, and
// kills them when its socket to the job closes. So none outlives its task, even if the job is
// killed.
#pragma once

#include <array>
#include <filesystem>

namespace spillway::jobs::streaming {

// The job sends the number of bytes, as a size_t, and then texts that end with NUL: the number of
// the command's words, those words, and its environment. The supervisor answers with this.
struct Ending {
  int exit_code = 0;
  int signal = 0;
  int never_ran = 0;  // Not a bool, which would leave padding to send.
};

// The command's three standard streams, and then the socket.
using SupervisorDescriptors = std::array<int, 4>;

// Where the shipped files lie in a job's folder.
inline std::filesystem::path ShippedFolder(const std::filesystem::path& job_folder) {
  return job_folder / "files";
}

// For a new process. With a `job_folder`, the command runs in a folder of its own there, with links
// to the shipped files.
[[noreturn]] void Supervise(const SupervisorDescriptors& descriptors,
                            const std::filesystem::path& job_folder) noexcept;

}  // namespace spillway::jobs::streaming
