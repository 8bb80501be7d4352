#include "hadoop/spill_merge.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "merge_plan.h"
#include "run_merger.h"
#include "slice.h"

namespace spillway::detail {
namespace {

// A larger factor is lowered to what this many spills' buffers come to.
constexpr int kMaxBufferedSpills = 1000;

StoredRun Merge(JobState& job, RunMerger& merger, RunBuilder& builder,
                const std::vector<StoredRun>& inputs, RunBuilder::Combining combining) {
  const std::vector<const SortedRun*> runs = ListRuns(inputs);
  std::uint64_t bytes = 0;
  std::uint64_t records = 0;
  for (const SortedRun* run : runs) {
    bytes += run->raw_bytes;
    records += run->records;
  }
  builder.Begin(bytes, records, combining);
  for (std::uint32_t partition = 0; partition < job.plan.partitions; ++partition) {
    const Slice whole{.partition = partition, .begin = {}, .end = {}};
    merger.Open(runs, whole);
    builder.Add(partition, merger, CombinedStream::From::kRuns);
  }
  for (const SortedRun* run : runs) run->DiscardExtents();
  ++builder.counters().merge_passes;
  return builder.Finish();
}

}  // namespace

std::uint64_t SpillMergeBytes(const Options& options, const RunFormat& format) {
  // Two blocks to read into, and a little over one to decompress into.
  return static_cast<std::uint64_t>(std::min(options.sort_factor, kMaxBufferedSpills)) * 4 *
         format.block_bytes;
}

void MergeSpills(JobState& job, RunBuilder& builder, std::vector<StoredRun>& spills) {
  if (spills.size() < 2) return;
  const Doing merging(Activity::kMerge);
  const Options& options = job.session.options;
  const auto combining = std::cmp_less(spills.size(), options.hadoop_min_spills_to_combine)
                             ? RunBuilder::Combining::kNo
                             : RunBuilder::Combining::kIfJobDoes;
  // The plan keeps half of its memory for output, which the builder has already.
  const std::uint64_t reading_bytes = SpillMergeBytes(options, job.plan.run_format) + kMiB;
  const MergePlan plan =
      PlanMerge(ListRuns(spills), job.plan.run_format, 2 * reading_bytes, 1, options.sort_factor);
  RunMerger merger(job, plan.read_buffer_bytes, nullptr);

  std::vector<std::uint64_t> bytes;
  bytes.reserve(spills.size());
  for (const StoredRun& spill : spills) bytes.push_back(spill.run.bytes);
  for (const MergeStep& step : PlanMergeSteps(bytes, plan.factor)) {
    std::vector<StoredRun> inputs;
    inputs.reserve(step.inputs.size());
    for (const std::size_t input : step.inputs) inputs.push_back(std::exchange(spills[input], {}));
    spills.push_back(Merge(job, merger, builder, inputs, RunBuilder::Combining::kNo));
  }
  std::erase_if(spills, [](const StoredRun& stored) { return stored.run.records == 0; });
  StoredRun merged = Merge(job, merger, builder, std::exchange(spills, {}), combining);
  // A combiner may have dropped everything.
  if (merged.run.records != 0) spills.push_back(std::move(merged));
}

}  // namespace spillway::detail
