// Says in plain words what limited a job.
#pragma once

#include <string>
#include <vector>

#include "program/finished_job.h"
#include "time_use.h"

namespace spillway::detail {

struct Finding {
  std::string claim;     // One short sentence.
  std::string evidence;  // The figures behind it, and what would help. It may hold any bytes.
};

// The first sums the job up, and the others follow by how much of its time they explain.
std::vector<Finding> FindLimits(const FinishedJob& job, const TimeUse& use);

}  // namespace spillway::detail
