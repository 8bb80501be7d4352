#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/types.h>

#include "distribution.h"
#include "job_state.h"
#include "read_context.h"
#include "slice.h"
#include "tallying.h"
#include "work_file.h"

namespace spillway::detail {

// For each of a job's inputs, the files that were passed over, and why.
using DamagedFiles = std::vector<std::map<std::string, std::string>>;

// What one reduce task merges. Its ends fall between groups.
struct ReducedRange {
  std::uint32_t partition = 0;
  std::optional<std::string> begin;
  std::optional<std::string> end;
  SPILLWAY_FIELDS(partition, begin, end)

  // It refers to this.
  Slice slice() const;
};

struct ClusterPlan {
  std::string job_shape;
  std::string output_header;
  std::uint64_t dealer_seed = 0;
  std::vector<FilePiece> shares;
  // By input, the share that maps it if it is in memory.
  std::vector<std::uint64_t> home_shares;
  bool has_scans = false;
  std::vector<ReducedRange> ranges;  // In output order. A map-only job has none.
  DamagedFiles damaged;
  SPILLWAY_FIELDS(job_shape, output_header, dealer_seed, shares, home_shares, has_scans, ranges,
                  damaged)

  // Throws Error(kUsage) unless `job` is the one that was planned.
  static ClusterPlan Take(WorkFileReader& file, const StartedJob& job);
};

// What processes must agree on to read each other's runs.
std::string ShapeOf(const StartedJob& job);
DamagedFiles DamagedSoFar(const StartedJob& job);
// Null unless its format keeps one.
Tallying* TallyOf(const MapInput& input);
// For reading an input's files outside the map side.
ReadContext ContextFor(const FileSpec& spec, const StartedJob& job);

// `subject` is like "--report" or "a pipe".
[[noreturn]] void ThrowNotDistributable(std::string_view subject, std::string_view reason);
void RefusePipes(std::span<const ListedFile> files);

}  // namespace spillway::detail
