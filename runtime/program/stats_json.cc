#include "stats_json.h"

#include <nlohmann/json.hpp>

#include "names.h"
#include "pages.h"

namespace spillway::detail {
namespace {

// A path or a counter's name need not be UTF-8.
std::string Dump(const nlohmann::ordered_json& json) {
  return json.dump(2, ' ', true, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace

std::string JsonString(std::string_view text) { return Dump(text); }

std::string StatsJson(const Stats& stats) {
  const Options& settings = stats.settings;
  const nlohmann::ordered_json json = {
      {"settings",
       {{"threads", settings.threads},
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
        {"max_skipped", settings.max_skipped_records}}},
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
  return Dump(json) + '\n';
}

}  // namespace spillway::detail
