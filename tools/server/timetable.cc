#include "timetable.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>
#include <spillway/error.h>

#include "history/display.h"
#include "program/exit_code.h"

namespace spillway::server {
namespace {

constexpr Instant kReadAgainAfter = 30 * kNanosPerSecond;
constexpr Instant kSaveAgainAfter = 600 * kNanosPerSecond;
// A run that is found later than this was missed.
constexpr Instant kLongestDelay = 60 * kNanosPerSecond;

}  // namespace

void Timetable::Tick(const std::vector<ScheduleSettings>& schedules, Instant now) {
  const bool is_stale = std::exchange(is_stale_, false);
  if (is_stale) ForgetAllBut(schedules);

  std::vector<ScheduleView> views;
  for (const ScheduleSettings& schedule : schedules) {
    Progress& progress = ProgressOf(schedule, now);
    if (is_stale) progress.cron_read = 0;
    UpdateCron(schedule, progress, now);
    // While its time is unknown, nothing is written off.
    if (progress.cron) {
      const auto due = progress.cron->LastBetween(progress.handled_until, now, schedule.zone);
      if (due) Run(schedule, progress, *due, now);
      // If the clock is set back, what has run does not run again.
      progress.handled_until = std::max(progress.handled_until, now);
      if (due) progress.saved = 0;
    }
    if (now - progress.saved > kSaveAgainAfter) {
      store_.database().Run("INSERT OR REPLACE INTO schedules VALUES (?, ?, ?)",
                            {schedule.name, progress.handled_until, progress.last_run});
      progress.saved = now;
    }
    views.push_back(
        {schedule.name, schedule.account.name, progress.cron ? progress.cron->text() : "",
         progress.cron ? progress.cron->NextAfter(progress.handled_until, schedule.zone) : 0,
         progress.last_run,
         progress.cron_trouble.empty() ? progress.run_trouble : progress.cron_trouble});
  }
  const std::scoped_lock lock(mutex_);
  views_ = std::move(views);
}

// So a schedule that is taken out and put back has missed nothing.
void Timetable::ForgetAllBut(const std::vector<ScheduleSettings>& schedules) {
  for (const history::Json& row : store_.database().Run("SELECT name FROM schedules", {})) {
    const auto name = row.at("name").get<std::string>();
    if (std::ranges::contains(schedules, name, &ScheduleSettings::name)) continue;
    store_.database().Run("DELETE FROM schedules WHERE name = ?", {name});
    progress_.erase(name);
  }
}

Timetable::Progress& Timetable::ProgressOf(const ScheduleSettings& schedule, Instant now) {
  if (!progress_.contains(schedule.name)) {
    Progress progress{.handled_until = now};
    for (const history::Json& row :
         store_.database().Run("SELECT * FROM schedules WHERE name = ?", {schedule.name})) {
      progress = {.handled_until = row.at("handled_until"), .last_run = row.at("last_run")};
    }
    progress_.emplace(schedule.name, progress);
  }
  return progress_.at(schedule.name);
}

void Timetable::UpdateCron(const ScheduleSettings& schedule, Progress& progress,
                           Instant now) const {
  if (now - progress.cron_read < kReadAgainAfter) return;
  progress.cron_read = now;
  try {
    progress.cron = schedule.cron ? *schedule.cron : actions_.read_start_time(schedule);
    progress.cron_trouble.clear();
  } catch (const Error& error) {
    // It keeps the time that it had, so that the run fails on record.
    progress.cron_trouble = error.what();
  }
}

void Timetable::Run(const ScheduleSettings& schedule, Progress& progress, Instant due,
                    Instant now) {
  const std::vector<history::Entry> last = store_.List({.ids = {progress.last_run}});
  std::string reason;
  if (now - due > kLongestDelay && !schedule.makes_up_missed) {
    reason = "the server was down";
  } else if (!last.empty() && !HasEnded(last.front().state)) {
    reason = fmt::format("workflow {} had not ended", progress.last_run);
  } else {
    try {
      progress.last_run = actions_.start(schedule, due);
      return progress.run_trouble.clear();
    } catch (const Error& error) {
      reason = error.what();
    }
  }
  progress.run_trouble = fmt::format("skipped {}: {}", history::TimeText(due), reason);
  detail::Say("spillway serve", fmt::format("schedule {} {}", schedule.name, progress.run_trouble));
}

std::vector<ScheduleView> Timetable::Views() const {
  const std::scoped_lock lock(mutex_);
  return views_;
}

}  // namespace spillway::server
