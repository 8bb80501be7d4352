#pragma once

#include <sys/types.h>

#include <filesystem>
#include <set>
#include <string_view>

#include "job_folder.h"

namespace spillway::history {

// The leaf of a delegated cgroup for processes that are not jobs, as no other group may have any.
inline constexpr const char* kSupervisorsCgroup = "supervisors";

// 0 is the calling thread.
CpuSet AffinityOf(pid_t thread);
void WriteCgroupFile(const std::filesystem::path& path, std::string_view text);

// Holds a job's processes to their grant: by a cgroup of their own, or else by affinity.
class Confinement {
 public:
  // `cgroup` is the one to make, in version 2's tree. It may be empty.
  Confinement(std::filesystem::path cgroup, const Grant& grant);
  Confinement(const Confinement&) = delete;
  Confinement& operator=(const Confinement&) = delete;
  ~Confinement();

  // Call in the job's first process.
  void Enter();
  void Change(const Grant& grant);
  // Call after a change, and now and then: threads may start with the affinity of long ago.
  void PinDescendants(pid_t process);
  bool pins() const { return grant_.cpus.any(); }
  bool RanOutOfMemory() const;

 private:
  void Pin(pid_t thread);

  std::filesystem::path cgroup_;
  Grant grant_;
  std::set<pid_t> pinned_;
};

}  // namespace spillway::history
