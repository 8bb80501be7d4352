// Runs on their way from a map task to a reduce task. Each is a work file: the run's blocks as they
// would be spilled, and a message with its index.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "cluster_plan.h"
#include "job_state.h"
#include "work_file.h"

namespace spillway::detail {

struct RunOrigin {
  std::uint64_t share = 0;
  std::uint64_t attempt = 0;
  std::uint64_t range = 0;
  SPILLWAY_FIELDS(share, attempt, range)
};

// Merges and combines the job's runs into one for each range, even an empty one. The files in
// `directory` have the ranges' numbers as their names.
void ExportRuns(JobState& job, std::span<const ReducedRange> ranges, std::uint64_t share,
                std::uint64_t attempt, const std::filesystem::path& directory);

// Gives the job the runs of some concatenated files. They stay there, so `file` must outlive them.
std::vector<RunOrigin> ImportRuns(JobState& job, WorkFileReader& file);

}  // namespace spillway::detail
