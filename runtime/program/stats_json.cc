#include "stats_json.h"

#include <cstdint>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "names.h"
#include "pages.h"
#include "printable.h"
#include "report/time_use.h"

namespace spillway::detail {
namespace {

using Json = nlohmann::ordered_json;

// A path or a counter's name need not be UTF-8.
std::string Dump(const Json& json) {
  return json.dump(2, ' ', true, Json::error_handler_t::replace);
}

Json SettingsJson(const Options& settings) {
  return {{"threads", settings.threads},
          {"memory_bytes", settings.memory_bytes},
          {"temp_dir", settings.temp_dir},
          {"reducers", settings.reducers},
          {"partitioner", NameOf(settings.partitioner)},
          {"sort_mb", static_cast<double>(settings.ring_bytes) / kMiB},
          {"spill_percent", settings.spill_percent},
          {"sort_factor", settings.sort_factor},
          {"split_bytes", settings.split_bytes},
          {"spill", NameOf(settings.spill)},
          {"spill_codec", NameOf(settings.spill_codec)},
          {"combiner", settings.combines_in_map ? "on" : "off"},
          {"like_hadoop", settings.like_hadoop},
          {"read", NameOf(settings.read)},
          {"max_attempts", settings.max_attempts},
          {"max_skipped", settings.max_skipped_records}};
}

Json ProfileJson(const TimeUse& use) {
  Json thread_seconds;
  for (const Activity activity : kAllActivities) {
    thread_seconds[std::string(NameOf(activity))] = use.seconds[activity];
  }
  thread_seconds["idle"] = use.idle_seconds;
  return {{"thread_seconds", thread_seconds},
          {"busy_share", use.ShareOfThreadTime(use.busy_seconds)},
          {"serial_seconds", use.serial_seconds},
          {"longest_span",
           {{"activity", NameOf(use.longest_busy_span.activity)},
            {"seconds", SecondsOf(use.longest_busy_span)}}}};
}

}  // namespace

std::vector<std::pair<std::string, std::string>> ReadableSettings(const Options& settings) {
  constexpr std::string_view kBytes = "_bytes";
  const Json json = SettingsJson(settings);
  std::vector<std::pair<std::string, std::string>> readable;
  for (const auto& [name, value] : json.items()) {
    if (name.ends_with(kBytes)) {
      readable.emplace_back(name.substr(0, name.size() - kBytes.size()),
                            PrintableSize(value.get<std::uint64_t>()));
    } else if (value.is_number_float()) {
      readable.emplace_back(name, fmt::format("{:g}", value.get<double>()));
    } else {
      readable.emplace_back(name, value.is_string() ? value.get<std::string>() : value.dump());
    }
  }
  return readable;
}

std::string JsonString(std::string_view text) { return Dump(text); }

std::string StatsJson(const Stats& stats) {
  Json json = {
      {"settings", SettingsJson(stats.settings)},
      {"phase_seconds",
       {{"map", stats.map_seconds},
        {"merge", stats.merge_seconds},
        {"reduce", stats.reduce_seconds},
        {"commit", stats.commit_seconds}}},
      {"total_seconds", stats.total_seconds},
      {"peak_memory_bytes", stats.peak_memory_bytes},
      {"runs", stats.runs},
      {"spills", stats.spills},
      {"spilled_bytes", stats.spilled_bytes},
      {"merge_passes", stats.merge_passes},
      {"counters", stats.counters},
  };
  if (stats.settings.profile) json["profile"] = ProfileJson(MeasureTimeUse(stats));
  return Dump(json) + '\n';
}

}  // namespace spillway::detail
