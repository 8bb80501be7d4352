#pragma once

#include <filesystem>
#include <string>

#include <spillway/main.h>

#include "hadoop_flags.h"
#include "job_conf.h"
#include "launcher.h"
#include "shipped_file.h"

namespace spillway::jobs::streaming {

// Where a job's commands run, and with what. With -files or -archives each has a folder of its own;
// without, they run in the current one. Any threads may use it.
class Workplace {
 public:
  Workplace(const HadoopFlags& flags, JobConf conf, const Command& command);

  const Launcher& launcher() const { return launcher_; }
  // As in "local123_0001".
  const std::string& job_number() const { return job_number_; }
  // The variables for a task that has these settings besides the job's.
  Variables EnvironmentWith(const JobConf& task_conf) const;

  // Where the program is, as seen from a task's folder. Empty if it is nowhere.
  std::string FindProgram(const std::string& given) const;

 private:
  void Ship(const HadoopFlags& flags, const Command& command);

  std::filesystem::path folder_;
  ShippedFile::Sources sources_;
  Launcher launcher_;
  std::string job_number_;
  Variables environment_;
};

}  // namespace spillway::jobs::streaming
