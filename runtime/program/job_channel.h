// How a job that a workflow or the server started hears what it may use, and says how far it is.
// Both go through files in a folder that the environment names, so they outlast the server.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <spillway/main.h>

#include "file.h"
#include "finished_job.h"
#include "progress_display.h"

namespace spillway::detail {

inline constexpr const char* kJobFolderVariable = "SPILLWAY_JOB_FOLDER";
inline constexpr const char* kAllowanceFile = "allowance";
inline constexpr const char* kNewsFile = "news";
inline constexpr const char* kReportFile = "report.html";  // Filled only if it exists.

// The start of the allowance file, which is replaced by a single write.
struct Allowance {
  std::uint64_t memory_bytes = 0;
  std::int32_t cores = 1;       // This alone changes while the job runs,
  std::int32_t most_cores = 1;  // within this.
};

struct JobNews {
  std::string progress = {};  // As the progress display would say it.
  Progress figures = {};      // At the end, with the job's final counters.
  int workers = 0;
  std::map<std::string, std::string> settings = {};
};

std::string PackJobNews(const JobNews& news);
// The job may be anybody's program, so whatever makes no sense gives nothing.
std::optional<JobNews> UnpackJobNews(std::string_view text);
std::optional<JobNews> ReadJobNews(const std::filesystem::path& job_folder);

// The job's own end.
class JobChannel {
 public:
  // Null if nothing supervises this process.
  static std::unique_ptr<JobChannel> FromEnvironment();
  explicit JobChannel(std::filesystem::path folder);

  // Keeps the command within the allowance, and has it send news. This must outlive its run.
  void Attach(std::string_view program, Options& options);
  void Finish(const FinishedJob& job);

 private:
  Allowance ReadAllowance() const;
  void Send(const JobNews& news) const;

  std::filesystem::path folder_;
  File allowance_;
  File news_;
  // A script may run several jobs at once, and only the first is heard.
  bool is_heard_;
  bool writes_report_;
  PhaseClock clock_;
};

}  // namespace spillway::detail
