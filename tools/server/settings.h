// The server's INI file; docs/server.md describes it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "acl.h"
#include "cron.h"
#include "history/account.h"
#include "history/ini_file.h"
#include "scheduling/queue_tree.h"

namespace spillway::server {

struct ScheduleSettings {
  std::string name;
  std::filesystem::path workflow = {};
  std::filesystem::path properties = {};
  std::optional<Cron> cron = {};  // Or else the pipeline's own start time.
  TimeZone zone = TimeZone("local");
  history::Account account = {};
  std::string queue = {};
  bool makes_up_missed = true;
};

struct ServerSettings {
  Acl users;  // Who may connect, besides the operator.
  std::optional<int> http_port;
  // "auto", "off" or a path.
  std::string cgroup = "auto";
  std::uint64_t file_cache_bytes = std::uint64_t{10} << 30;
  std::int64_t retention = 0;
  QueueTree tree;
  std::vector<ScheduleSettings> schedules;
};

// `machine` is what jobs get unless the file says otherwise. With `may_be_missing`, no file is as
// good as an empty one. Throws Error, with the file and line.
ServerSettings ReadServerSettings(const std::filesystem::path& path, bool may_be_missing,
                                  const Resources& machine);

// The [queue] sections.
void AddQueues(const std::filesystem::path& path, const std::vector<history::IniSection>& sections,
               QueueTree& tree);

}  // namespace spillway::server
