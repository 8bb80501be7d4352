// A command on several machines is the same command line, run once for each step. Every process
// gets as far as the job that writes the output, and there does its step of that job:
//
//   plan     once       lists the files, cuts them into shares, and samples keys to cut ranges
//   scan     by share   finds where a share ends inside quotes; only for a format that has them
//   map      by share   maps the share, and leaves one run for each range
//   reduce   by range   merges and reduces that range's runs
//   finish   once       adds up the tasks' results, and writes the output
//
// Only the last goes on from there, to a chain's later jobs and the rest of the program. Whoever
// starts the processes moves the runs between them, and says which attempts count. All else is in
// a folder that they share:
//
//   plan                  the ClusterPlan
//   tasks                 how many scans, maps and reduces there are, as text
//   quotes                from the starter: what each scan wrote, in order
//   map-T.A, reduce-T.A   the TaskResult of attempt A at task T
//   range-sample          the map tasks' samples for the range partitioner, merged
//   attempts              from the starter: the one that counts for each reduce, or else each map
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "distribution.h"
#include "task_result.h"

namespace spillway::detail {

enum class StepKind : std::uint8_t { kPlan, kScan, kMap, kReduce, kFinish };

struct StepRequest {
  StepKind kind = StepKind::kPlan;
  std::filesystem::path shared_dir = {};
  std::uint64_t task_bytes = 0;  // For the plan.

  // The rest is for tasks.
  std::uint64_t task = 0;
  std::uint64_t attempt = 0;
  int cores = 1;
  // A scan writes "quotes" here, and a map a file for each range, named by its number. A reduce
  // reads "runs", which is its file from every map, one after another in any order.
  std::filesystem::path local_dir = {};

  std::filesystem::path ResultPath(StepKind of_kind, std::uint64_t of_task,
                                   std::uint64_t of_attempt) const {
    return shared_dir / ((of_kind == StepKind::kMap ? "map-" : "reduce-") +
                         std::to_string(of_task) + '.' + std::to_string(of_attempt));
  }
};

void RunPlanStep(const StartedJob& job, const StepRequest& request);
void RunScanStep(const StartedJob& job, const StepRequest& request);
void RunMapStep(const StartedJob& job, const StepRequest& request, TaskRecorder& recorder);
void RunReduceStep(const StartedJob& job, const StepRequest& request, TaskRecorder& recorder);
// `hear` is given each task's remarks before any output is written.
void RunFinishStep(const StartedJob& job, const StepRequest& request,
                   const std::function<void(const TaskRemarks&)>& hear);

}  // namespace spillway::detail
