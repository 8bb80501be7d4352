// The report's views of memory and of how the keys are spread.
#pragma once

#include <spillway/stats.h>

#include "program/page/markup.h"

namespace spillway::detail {

// Each is empty if the profile has nothing for it to show.
page::Markup MemoryChart(const Stats& stats, double elapsed_seconds);
page::Markup PartitionChart(const Profile::Job& job);
page::Markup HotKeyTable(const Profile::Job& job);

}  // namespace spillway::detail
