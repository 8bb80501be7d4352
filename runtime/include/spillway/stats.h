#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include <spillway/options.h>
#include <spillway/profile.h>

namespace spillway {

// What a finished job did. For a chain, the sum over its jobs, with the last one's settings.
struct Stats {
  // The options, with what was chosen in place of each zero.
  Options settings;

  double map_seconds = 0;
  double merge_seconds = 0;  // Passes before the last, which is part of reducing.
  double reduce_seconds = 0;
  double commit_seconds = 0;
  double total_seconds = 0;

  std::uint64_t peak_memory_bytes = 0;  // Resident, of the whole process since it started.
  std::uint64_t runs = 0;               // Made by the map side,
  std::uint64_t spills = 0;             // of which this many went to disk.
  std::uint64_t spilled_bytes = 0;      // Written to disk, by merge passes too.
  std::uint64_t merge_passes = 0;       // The last included.

  // Hadoop's names, such as MAP_INPUT_RECORDS, and GROUP.NAME for the job's own.
  std::map<std::string, std::int64_t, std::less<>> counters;

  Profile profile;  // Empty unless the options ask for it.
};

}  // namespace spillway
