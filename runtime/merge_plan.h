#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "run_writer.h"
#include "sorted_run.h"

namespace spillway::detail {

// The memory with which merging goes at full speed.
std::uint64_t WantedMergeBytes(int threads);

// How the reduce side divides its memory: half for reading runs, half for output.
struct MergePlan {
  std::size_t workers = 1;
  std::size_t factor = 2;
  std::size_t read_buffer_bytes = 0;  // For each disk run in each worker.
  std::uint64_t in_flight_bytes = 0;
};

// `sort_factor` is zero or the user's, which is lowered only if one worker cannot afford it.
MergePlan PlanMerge(std::span<const SortedRun* const> runs, const RunFormat& format,
                    std::uint64_t memory_bytes, int threads, int sort_factor);

// One merge before the last. Runs are numbered as given, and then each step's result in turn.
struct MergeStep {
  std::vector<std::size_t> inputs;
  // Steps of one level do not depend on each other.
  std::size_t level = 0;
};

// Hadoop's plan for leaving at most `factor` runs: smallest first, and the first step just large
// enough that every later one, the last included, is full.
std::vector<MergeStep> PlanMergeSteps(std::span<const std::uint64_t> run_bytes, std::size_t factor);

// How much each slice of a merge of these runs should hold.
std::uint64_t ChooseSliceBytes(std::span<const SortedRun* const> runs, const RunFormat& format,
                               const MergePlan& plan);

}  // namespace spillway::detail
