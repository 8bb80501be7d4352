#include "run_transfer.h"

#include <optional>
#include <string>
#include <utility>

#include "merge_passes.h"
#include "merge_plan.h"
#include "reduce_side.h"
#include "run_builder.h"
#include "run_merger.h"
#include "task_graph.h"

namespace spillway::detail {
namespace {

struct ExportedRun {
  struct Entry {
    std::uint32_t partition;
    std::string key;
    std::uint64_t order_and_shared;
    std::uint64_t offset;
    SPILLWAY_FIELDS(partition, key, order_and_shared, offset)
  };

  RunOrigin origin;
  std::uint64_t bytes, raw_bytes, records, largest_block_bytes;
  std::vector<Entry> index = {};
  SPILLWAY_FIELDS(origin, bytes, raw_bytes, records, largest_block_bytes, index)
};

ExportedRun DescribeRun(const SortedRun& run, const RunOrigin& origin) {
  ExportedRun exported{origin, run.bytes, run.raw_bytes, run.records, run.largest_block_bytes};
  for (std::size_t i = 0; i < run.index.size(); ++i) {
    const auto [partition, record, offset] = run.index[i];
    exported.index.push_back(
        {partition, std::string(record.key()), record.order_and_shared, offset});
  }
  return exported;
}

SortedRun RestoreRun(const ExportedRun& exported, const WorkFileReader& file) {
  SortedRun run;
  run.AddExtent({&file.file(), file.start(), exported.bytes});
  run.raw_bytes = exported.raw_bytes;
  run.records = exported.records;
  run.largest_block_bytes = exported.largest_block_bytes;
  for (const auto& [partition, key, order_and_shared, offset] : exported.index) {
    const auto key_bytes = static_cast<std::uint32_t>(key.size());
    run.index.Add({partition, {key.data(), nullptr, key_bytes, 0, order_and_shared}, offset});
  }
  return run;
}

}  // namespace

void ExportRuns(JobState& job, std::span<const ReducedRange> ranges, std::uint64_t share,
                std::uint64_t attempt, const std::filesystem::path& directory) {
  Session& session = job.session;
  std::vector<StoredRun> stored = job.runs.TakeAll();
  const Lease lease = LeaseMergeMemory(session);
  const MergePlan plan = PlanMerge(ListRuns(stored), job.plan.run_format, lease.bytes(),
                                   session.threads, session.options.sort_factor);
  MergeDownToFactor(job, plan, stored);
  const std::vector<const SortedRun*> runs = ListRuns(stored);
  // A combiner that is written as a reducer has had its turn at each run.
  const auto combining = runs.size() > 1 && job.ops.combines_pairs
                             ? RunBuilder::Combining::kIfJobDoes
                             : RunBuilder::Combining::kNo;

  std::vector<std::optional<RunMerger>> mergers(plan.workers);
  std::vector<Counters> counters(plan.workers);
  RunInOrder(session, plan.workers, ranges.size(), [&](std::size_t slot, std::size_t range) {
    if (!mergers[slot]) mergers[slot].emplace(job, plan.read_buffer_bytes, nullptr);
    const Slice slice = ranges[range].slice();
    mergers[slot]->Open(runs, slice);
    WorkFileWriter file(directory / std::to_string(range));
    RunBuilder builder(job, file.files());
    builder.Begin(0, 0, combining);
    builder.Add(slice.partition, *mergers[slot], CombinedStream::From::kRuns);
    file.Close(DescribeRun(builder.Finish().run, {share, attempt, range}));
    counters[slot].Add(builder.counters());
  });
  for (const Counters& of_slot : counters) session.counters.Add(of_slot);
}

std::vector<RunOrigin> ImportRuns(JobState& job, WorkFileReader& file) {
  std::vector<RunOrigin> origins;
  while (file.start() != 0) {
    const auto exported = file.TakeContents<ExportedRun>();
    origins.push_back(exported.origin);
    if (exported.records != 0) job.runs.Add({Lease(), RestoreRun(exported, file)});
  }
  return origins;
}

}  // namespace spillway::detail
