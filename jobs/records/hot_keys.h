#pragma once

#include <cstddef>

#include <spillway/stats.h>

#include "group_key.h"

namespace spillway::jobs {

// What a command's first job puts around the group in its keys.
struct KeyWrapping {
  std::size_t bytes_before = 0;
  bool has_series_item = false;  // A byte, and then perhaps a value worth showing.
};

// Shows the profile's hot keys as the user knows them: the group's fields, with bars between.
Stats WithReadableHotKeys(Stats stats, const GroupKey& key, KeyWrapping wrapping = {});

}  // namespace spillway::jobs
