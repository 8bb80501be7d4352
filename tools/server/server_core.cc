#include "server_core.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "desk.h"
#include "enforcement.h"
#include "history/display.h"
#include "machine.h"
#include "records/record_flags.h"
#include "users_workflow.h"

namespace spillway::server {

ServerCore::ServerCore(const history::Home& home, const std::filesystem::path& settings_file)
    : home_(home),
      settings_file_(settings_file),
      dispatcher_(MakeDispatcher()),
      timetable_(home, {.start = std::bind_front(&ServerCore::StartScheduled, this),
                        .read_start_time = [](const ScheduleSettings& schedule) {
                          return ReadStartTime(schedule.account, schedule.workflow,
                                               schedule.properties);
                        }}) {
  OpenHomeToUsers();
}

ServerSettings ServerCore::ReadSettings() const {
  // Not what is available just now, which after a restart would leave out the running jobs' own.
  // A fifth is left for the system, and for what jobs use beyond their budgets.
  const Resources machine = {detail::UsableCores(),
                             static_cast<std::int64_t>(detail::TotalMemoryBytes() / 5 * 4)};
  return ReadServerSettings(settings_file_.empty() ? home_.settings_file() : settings_file_,
                            settings_file_.empty(), machine);
}

Dispatcher ServerCore::MakeDispatcher() const {
  ServerSettings settings = ReadSettings();
  const std::filesystem::path cgroup = PrepareCgroup(settings.cgroup);
  return {home_, std::move(settings), cgroup};
}

void ServerCore::OpenHomeToUsers() const {
  namespace fs = std::filesystem;
  const auto settings = dispatcher_.settings();
  const auto is_anothers = [](const ScheduleSettings& schedule) {
    return schedule.account.uid != geteuid();
  };
  if (settings->users.empty() && std::ranges::none_of(settings->schedules, is_anothers)) return;
  fs::permissions(home_.path(), fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add);
}

void ServerCore::Reload() {
  const std::scoped_lock lock(reloading_);
  ServerSettings settings = ReadSettings();
  const auto old = dispatcher_.settings();
  if (settings.http_port != old->http_port || settings.cgroup != old->cgroup) {
    jobs::ThrowUsage("a change of http-port or cgroup takes a restart, which running jobs outlive");
  }
  dispatcher_.Replace(std::move(settings));
  OpenHomeToUsers();
  timetable_.Forget();
  timetable_.Tick(dispatcher_.settings()->schedules, history::Now());
}

void ServerCore::KeepTime() {
  constexpr Instant kExpireEvery = 600 * kNanosPerSecond;
  const std::scoped_lock lock(reloading_);
  const auto settings = dispatcher_.settings();
  const Instant now = history::Now();
  timetable_.Tick(settings->schedules, now);
  if (now - expired_ < kExpireEvery) return;
  expired_ = now;
  history::Store(home_).Expire(now - settings->retention, true);
}

history::Id ServerCore::StartScheduled(const ScheduleSettings& schedule, Instant due) {
  history::Submission submission = WorkflowSubmission(schedule.account, schedule.workflow);
  submission.entry.name = schedule.name;
  submission.entry.queue = schedule.queue;
  if (!schedule.properties.empty()) {
    submission.entry.command.insert(submission.entry.command.end(),
                                    {"--config", schedule.properties});
  }
  const std::string time = history::IsoText(schedule.zone, due);
  submission.settings = {{"scheduledTime", time},
                         {"scheduledDate", time.substr(0, time.find('T'))}};
  submission.token = fmt::format("schedule {} {}", schedule.name, due);
  // The operator wrote the schedule, so no ACL stands in its way.
  Caller caller = Caller::Of(schedule.account.uid);
  caller.is_operator = true;
  return Desk(*this, caller).Submit(submission);
}

}  // namespace spillway::server
