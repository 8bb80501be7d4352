#pragma once

#include <string>

#include <spillway/stats.h>

namespace spillway::detail {

// What --stats writes; docs/commands.md lists the fields.
std::string StatsJson(const Stats& stats);

}  // namespace spillway::detail
