#include "job_channel.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <spillway/error.h>

#include "exit_code.h"
#include "pages.h"
#include "printable.h"
#include "report/report_page.h"
#include "stats_json.h"

namespace spillway {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Progress, done_bytes, total_bytes, running_tasks, finished_tasks,
                                   failed_tasks, counters)
}  // namespace spillway

namespace spillway::detail {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobNews, progress, figures, workers, settings)

std::string PackJobNews(const JobNews& news) {
  using Json = nlohmann::json;
  return Json(news).dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::optional<JobNews> UnpackJobNews(std::string_view text) {
  try {
    // What is left of longer news may follow the first line.
    return nlohmann::json::parse(text.substr(0, text.find('\n'))).get<JobNews>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

std::optional<JobNews> ReadJobNews(const std::filesystem::path& job_folder) {
  constexpr std::uint64_t kMaxNewsBytes = 4 * kMiB;
  try {
    const File file = File::Open(job_folder / kNewsFile, O_RDONLY);
    std::string text(std::min<std::uint64_t>(file.Status().st_size, kMaxNewsBytes), '\0');
    text.resize(file.ReadAt(text, 0));
    return UnpackJobNews(text);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::unique_ptr<JobChannel> JobChannel::FromEnvironment() {
  const char* const folder = std::getenv(kJobFolderVariable);
  return folder != nullptr ? std::make_unique<JobChannel>(folder) : nullptr;
}

JobChannel::JobChannel(std::filesystem::path folder)
    : folder_(std::move(folder)),
      allowance_(File::Open(folder_ / kAllowanceFile, O_RDONLY)),
      news_(File::Open(folder_ / kNewsFile, O_WRONLY)),
      is_heard_(flock(news_.descriptor(), LOCK_EX | LOCK_NB) == 0),
      writes_report_(is_heard_ && std::filesystem::exists(folder_ / kReportFile)) {}

Allowance JobChannel::ReadAllowance() const {
  Allowance allowance;
  allowance_.ReadAt({reinterpret_cast<char*>(&allowance), sizeof allowance}, 0);
  return allowance;
}

void JobChannel::Attach(std::string_view program, Options& options) {
  const Allowance allowance = ReadAllowance();
  if (options.threads == 0) options.threads = allowance.most_cores;
  if (options.memory_bytes > allowance.memory_bytes) {
    Say(program,
        fmt::format("the budget is {}, which this job was given, and not {}",
                    PrintableSize(allowance.memory_bytes), PrintableSize(options.memory_bytes)));
  }
  if (options.memory_bytes == 0 || options.memory_bytes > allowance.memory_bytes) {
    options.memory_bytes = allowance.memory_bytes;
  }
  options.allowed_threads = [this] { return ReadAllowance().cores; };
  if (writes_report_) options.profile = true;
  if (!is_heard_) return;
  options.on_progress = [this, threads = options.threads,
                         own = std::move(options.on_progress)](const Progress& progress) {
    Send({.progress = DescribeProgress(progress, clock_.SecondsInPhase(progress)),
          .figures = progress,
          .workers = std::min(threads, ReadAllowance().cores)});
    if (own) own(progress);
  };
}

void JobChannel::Finish(const FinishedJob& job) {
  if (!is_heard_) return;
  JobNews news{.figures = {.counters = job.stats.counters}};
  for (auto& setting : ReadableSettings(job.stats.settings)) news.settings.insert(setting);
  Send(news);
  if (!writes_report_) return;
  try {
    File::Open(folder_ / kReportFile, O_WRONLY | O_TRUNC).Write(ReportPage(job));
  } catch (const Error& error) {
    Say(job.program, error.what());
  }
}

void JobChannel::Send(const JobNews& news) const {
  try {
    news_.Write(PackJobNews(news), 0);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the job matters more than its news.
  }
}

}  // namespace spillway::detail
