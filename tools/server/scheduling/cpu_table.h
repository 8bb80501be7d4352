#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "history/job_folder.h"
#include "scheduler.h"

namespace spillway::server {

// Turns numbers of cores into sets of CPUs. A job keeps those that it has for as long as it can.
class CpuTable {
 public:
  explicit CpuTable(const history::CpuSet& usable);

  // A set for each job that runs or starts, by its id. If the settings name more cores than there
  // are CPUs, those are dealt round again.
  std::map<std::int64_t, history::CpuSet> Assign(std::size_t cores, std::span<const Claim> claims,
                                                 std::span<const Verdict> verdicts);

 private:
  std::vector<std::size_t> cpus_;
  std::vector<std::int64_t> holders_;  // A job's id for each core, or 0.
};

}  // namespace spillway::server
