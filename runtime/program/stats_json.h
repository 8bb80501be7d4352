#pragma once

#include <string>
#include <string_view>

#include <spillway/stats.h>

namespace spillway::detail {

// What --stats writes; docs/commands.md lists the fields.
std::string StatsJson(const Stats& stats);

// In quotes. Bytes that are not UTF-8 become U+FFFD.
std::string JsonString(std::string_view text);

}  // namespace spillway::detail
