#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "history/store.h"
#include "overview.h"
#include "settings.h"

namespace spillway::server {

// Starts each schedule's workflow once for each due time. Use it from one thread at a time, apart
// from Views.
class Timetable {
 public:
  struct Actions {
    // Must give one entry for one due time, however often it is called. Throws Error if it is
    // refused.
    std::function<history::Id(const ScheduleSettings&, Instant due)> start;
    // When a schedule without cron is due, by its definition. Throws Error.
    std::function<Cron(const ScheduleSettings&)> read_start_time;
  };

  Timetable(const history::Home& home, Actions actions)
      : store_(home), actions_(std::move(actions)) {}

  void Tick(const std::vector<ScheduleSettings>& schedules, Instant now);
  // Has the next tick read the pipelines' start times again.
  void Forget() { is_stale_ = true; }
  std::vector<ScheduleView> Views() const;

 private:
  struct Progress {
    Instant handled_until = 0;
    Instant saved = 0;
    history::Id last_run = 0;
    std::optional<Cron> cron = {};
    Instant cron_read = 0;
    std::string cron_trouble = {};
    std::string run_trouble = {};
  };

  void ForgetAllBut(const std::vector<ScheduleSettings>& schedules);
  Progress& ProgressOf(const ScheduleSettings& schedule, Instant now);
  void UpdateCron(const ScheduleSettings& schedule, Progress& progress, Instant now) const;
  void Run(const ScheduleSettings& schedule, Progress& progress, Instant due, Instant now);

  history::Store store_;
  Actions actions_;
  std::map<std::string, Progress> progress_;
  bool is_stale_ = true;

  mutable std::mutex mutex_;
  std::vector<ScheduleView> views_;
};

}  // namespace spillway::server
