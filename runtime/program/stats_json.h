#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <spillway/stats.h>

namespace spillway::detail {

// What --stats writes; docs/commands.md lists the fields.
std::string StatsJson(const Stats& stats);

// The names and values of its settings, for people to read.
std::vector<std::pair<std::string, std::string>> ReadableSettings(const Options& settings);

// In quotes. Bytes that are not UTF-8 become U+FFFD.
std::string JsonString(std::string_view text);

}  // namespace spillway::detail
