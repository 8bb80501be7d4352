#include <algorithm>
#include <filesystem>
#include <span>
#include <vector>

#include <fmt/core.h>
#include <spillway/error.h>

#include "cluster_plan.h"
#include "reduce_side.h"
#include "run_transfer.h"
#include "steps.h"

namespace spillway::detail {
namespace {

std::vector<std::uint64_t> AttemptsByShare(std::vector<RunOrigin> origins, std::size_t shares,
                                           std::uint64_t range) {
  std::ranges::sort(origins, {}, &RunOrigin::share);
  std::vector<std::uint64_t> attempts;
  for (const RunOrigin& origin : origins) {
    if (origin.share == attempts.size() && origin.range == range)
      attempts.push_back(origin.attempt);
  }
  if (origins.size() != shares || attempts.size() != shares) {
    throw Error(ErrorCode::kDamaged,
                fmt::format("reduce task {} was not given its one run from each map task", range));
  }
  return attempts;
}

// Every task needs the same sample, so the first ones leave it for the rest.
void GatherRangeSample(RangeSampler& sampler, std::span<const std::uint64_t> map_attempts,
                       const StepRequest& request) {
  const std::filesystem::path merged = request.shared_dir / "range-sample";
  if (std::filesystem::exists(merged)) {
    return sampler.Add(WorkFileReader(merged).TakeContents<RangeSampler::Sample>());
  }
  ByteBuffer bytes;
  for (std::size_t share = 0; share < map_attempts.size(); ++share) {
    WorkFileReader file(request.ResultPath(StepKind::kMap, share, map_attempts[share]));
    const FilePiece piece = file.TakeContents<TaskResult>().range_sample;
    sampler.Add(DecodeMessage<RangeSampler::Sample>(file.Read(piece, bytes)));
  }
  auto draft = request.ResultPath(StepKind::kReduce, request.task, request.attempt);
  WorkFileWriter(draft += ".sample").Close(sampler.sample());
  std::filesystem::rename(draft, merged);
}

}  // namespace

void RunReduceStep(const StartedJob& job, const StepRequest& request, TaskRecorder& recorder) {
  WorkFileReader plan_file(request.shared_dir / "plan");
  const ClusterPlan plan = ClusterPlan::Take(plan_file, job);
  WorkFileReader runs(request.local_dir / "runs");
  JobState state(job.ops, job.session, {.is_exact = false});
  std::vector<std::uint64_t>& map_attempts = recorder.result.map_attempts;
  map_attempts = AttemptsByShare(ImportRuns(state, runs), plan.shares.size(), request.task);
  if (state.sampler) {
    GatherRangeSample(*state.sampler, map_attempts, request);
  } else {
    state.only_partition = plan.ranges.at(request.task).partition;
  }
  RunReduceSide(state, recorder.output);
}

}  // namespace spillway::detail
