#pragma once

#include <spillway/profile.h>

#include "program/page/markup.h"
#include "time_use.h"

namespace spillway::detail {

// A lane for each thread, and a legend with each activity's share. Its size has a bound, however
// many threads and spans there are.
page::Markup Timeline(const Profile& profile, const TimeUse& use);

// Each activity's time, and what it stands for.
page::Markup ActivityTable(const TimeUse& use);

}  // namespace spillway::detail
