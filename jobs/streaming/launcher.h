#pragma once

#include <sys/types.h>

#include <array>
#include <filesystem>
#include <span>
#include <string>

#include "descriptor.h"
#include "job_conf.h"

namespace spillway::jobs::streaming {

// A small process that forks the supervisors (supervisor.h), as forking a job that holds gigabytes
// would be slow. Make it before the job starts. Any threads may use it.
class Launcher {
 public:
  // It removes `job_folder`, if there is one, however the job ends.
  explicit Launcher(const std::filesystem::path& job_folder);
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  // Waits until all is cleaned up.
  ~Launcher();

  // Returns the socket to the command's supervisor. The first word is a path.
  Descriptor Launch(std::span<const std::string> words, const Variables& environment,
                    const std::array<int, 3>& streams) const;

 private:
  Descriptor socket_;
  pid_t process_ = 0;
};

}  // namespace spillway::jobs::streaming
