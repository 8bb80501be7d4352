// What the server tells its clients about itself.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/rows_text.h"
#include "history/entry_json.h"

namespace spillway::server {

struct QueueView {
  std::string name = {};
  std::string policy = {};
  bool is_draining = false;
  double weight = 0;
  double guaranteed_cores = 0;
  std::int64_t max_cores = 0;
  std::int64_t max_memory_bytes = 0;
  // With those of the queues below it.
  std::int64_t cores = 0;
  std::int64_t memory_bytes = 0;
  std::int64_t running = 0;
  std::int64_t waiting = 0;
  std::int64_t workflows = 0;
};

struct ScheduleView {
  std::string name = {};
  std::string user = {};
  std::string when = {};
  Instant next = 0;
  history::Id last_run = 0;
  std::string trouble = {};
};

struct Overview {
  std::string enforcement = {};  // "cgroup" or "affinity".
  std::string http_url = {};
  std::vector<QueueView> queues = {};  // Each before those below it.
  std::vector<ScheduleView> schedules = {};
};

// Where a user's snapshots of shipped files go.
struct FileCachePlace {
  std::string directory = {};
  std::uint64_t max_bytes = 0;
};

SPILLWAY_DECLARE_JSON(QueueView);
SPILLWAY_DECLARE_JSON(ScheduleView);
SPILLWAY_DECLARE_JSON(Overview);
SPILLWAY_DECLARE_JSON(FileCachePlace);

tools::TextTable QueuesTable(const Overview& overview);
tools::TextTable SchedulesTable(const Overview& overview);
std::string EnforcementText(const Overview& overview);

}  // namespace spillway::server
