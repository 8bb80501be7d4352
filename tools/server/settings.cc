#include "settings.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include <spillway/options.h>

#include "history/retention.h"
#include "ini_keys.h"

namespace spillway::server {
namespace {

namespace fs = std::filesystem;
using detail::FlagValue;
using history::IniSection;
using jobs::ThrowUsage;

void ReadServerSection(const fs::path& path, const IniSection& section, ServerSettings& settings) {
  Resources& machine = settings.tree.queues.front().max;
  ApplyKeys(
      path, section,
      {{"cores",
        [&](const FlagValue& value) {
          if ((machine.cores = value.Whole(1)) > 4096) ThrowUsage("cores is at most 4096");
        }},
       {"memory",
        [&](const FlagValue& value) {
          if (value.Size() < kMinMemoryBytes || value.Size() > std::uint64_t{1} << 48) {
            ThrowUsage("memory is a size with a unit, from 48M to 256T");
          }
          machine.memory_bytes = static_cast<std::int64_t>(value.Size());
        }},
       {"users",
        [&](const FlagValue& value) {
          settings.users = Acl(value.text());
          if (geteuid() == 0 || settings.users.empty()) return;
          ThrowUsage("only root can serve other users, as each job runs as its submitter");
        }},
       {"http-port",
        [&](const FlagValue& value) { settings.http_port = value.Whole<std::uint16_t>(); }},
       {"cgroup",
        [&](const FlagValue& value) {
          settings.cgroup = value.text();
          if (settings.cgroup == "auto" || settings.cgroup == "off" ||
              settings.cgroup.starts_with('/'))
            return;
          ThrowUsage("cgroup takes auto, off or an absolute path");
        }},
       {"file-cache", [&](const FlagValue& value) { settings.file_cache_bytes = value.Size(); }},
       {"reserve-after", [&](const FlagValue& value) {
          settings.tree.reserve_after = ParseDuration(value.text());
        }}});
}

ScheduleSettings ReadSchedule(const fs::path& path, const IniSection& section,
                              const QueueTree& tree) {
  ScheduleSettings schedule{.name = section.name, .account = history::Account::Of(geteuid())};
  const auto beside = [&](const FlagValue& value) {
    return (fs::absolute(path).parent_path() / value.Directory()).lexically_normal();
  };
  ApplyKeys(
      path, section,
      {{"workflow", [&](const FlagValue& value) { schedule.workflow = beside(value); }},
       {"properties", [&](const FlagValue& value) { schedule.properties = beside(value); }},
       {"cron", [&](const FlagValue& value) { schedule.cron.emplace(value.text()); }},
       {"time-zone", [&](const FlagValue& value) { schedule.zone = TimeZone(value.text()); }},
       {"queue",
        [&](const FlagValue& value) {
          schedule.queue = tree.queues[LeafNamed(tree, value.text())].name;
        }},
       {"catch-up", [&](const FlagValue& value) { schedule.makes_up_missed = value.Boolean(); }},
       {"user", [&](const FlagValue& value) {
          const auto account = history::Account::Named(std::string(value.text()));
          if (!account) ThrowUsage(fmt::format("there is no user \"{}\"", value.text()));
          if (geteuid() != 0 && account->uid != geteuid())
            ThrowUsage("only root can run another user's workflow");
          schedule.account = *account;
        }}});
  history::AtLine(path, section.line, [&] {
    if (schedule.name.empty()) ThrowUsage("a schedule needs a name, as in [schedule nightly]");
    if (schedule.workflow.empty()) ThrowUsage("a schedule needs workflow = PATH");
    if (schedule.queue.empty())
      schedule.queue = tree.queues[UsualLeaf(tree, schedule.account.name)].name;
  });
  return schedule;
}

bool HasKey(const IniSection& section, std::string_view key) {
  return std::ranges::contains(section.settings, key, &history::IniSetting::key);
}

}  // namespace

ServerSettings ReadServerSettings(const fs::path& path, bool may_be_missing,
                                  const Resources& machine) {
  std::vector<IniSection> sections;
  if (!may_be_missing || fs::exists(path)) sections = history::ReadIniFile(path);
  ServerSettings settings;
  settings.tree.queues.front().max = machine;
  settings.retention = history::RetentionIn(path, sections);
  for (const IniSection& section : sections) {
    if (section.kind == "server") {
      ReadServerSection(path, section, settings);
    } else if (section.kind != "history" && section.kind != "queue" && section.kind != "schedule") {
      history::AtLine(path, section.line != 0 ? section.line : section.settings.front().line, [] {
        ThrowUsage("settings belong under [server], [history], [queue NAME] or [schedule NAME]");
      });
    }
  }
  AddQueues(path, sections, settings.tree);
  for (const IniSection& section : sections) {
    if (section.kind != "schedule") continue;
    settings.schedules.push_back(ReadSchedule(path, section, settings.tree));
    // Or whoever may edit the workflow would be root, by an oversight.
    if (settings.users.empty() || HasKey(section, "user")) continue;
    history::AtLine(path, section.line, [] {
      ThrowUsage("on a server for several users, a schedule needs user = NAME");
    });
  }
  return settings;
}

}  // namespace spillway::server
