#include "overview.h"

#include <fmt/core.h>

#include "history/display.h"
#include "printable.h"

namespace spillway::server {

SPILLWAY_DEFINE_JSON(QueueView, name, policy, is_draining, weight, guaranteed_cores, max_cores,
                     max_memory_bytes, cores, memory_bytes, running, waiting, workflows)
SPILLWAY_DEFINE_JSON(ScheduleView, name, user, when, next, last_run, trouble)
SPILLWAY_DEFINE_JSON(Overview, enforcement, http_url, queues, schedules)
SPILLWAY_DEFINE_JSON(FileCachePlace, directory, max_bytes)

tools::TextTable QueuesTable(const Overview& overview) {
  const auto size = [](std::int64_t bytes) {
    return detail::PrintableSize(static_cast<std::uint64_t>(bytes));
  };
  tools::TextTable table{{{"queue"},
                          {"policy"},
                          {"state"},
                          {"share", true},
                          {"cores", true},
                          {"memory", true},
                          {"running", true},
                          {"waiting", true},
                          {"workflows", true}}};
  for (const QueueView& queue : overview.queues) {
    table.rows.push_back(
        {queue.name, queue.policy, queue.is_draining ? "draining" : "open",
         fmt::format("{:.1f}", queue.guaranteed_cores),
         fmt::format("{} of {}", queue.cores, queue.max_cores),
         fmt::format("{} of {}", size(queue.memory_bytes), size(queue.max_memory_bytes)),
         std::to_string(queue.running), std::to_string(queue.waiting),
         std::to_string(queue.workflows)});
  }
  return table;
}

tools::TextTable SchedulesTable(const Overview& overview) {
  tools::TextTable table{{{"schedule"}, {"user"}, {"when"}, {"next"}, {"last", true}, {"note"}}};
  for (const ScheduleView& schedule : overview.schedules) {
    table.rows.push_back(
        {schedule.name, schedule.user, schedule.when, history::TimeText(schedule.next),
         schedule.last_run != 0 ? std::to_string(schedule.last_run) : "", schedule.trouble});
  }
  return table;
}

std::string EnforcementText(const Overview& overview) {
  return overview.enforcement == "cgroup"
             ? "Limits are enforced by cgroup v2."
             : "Limits are enforced by CPU affinity and each job's memory budget.";
}

}  // namespace spillway::server
