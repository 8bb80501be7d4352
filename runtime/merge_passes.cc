#include "merge_passes.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

#include "run_merger.h"
#include "run_writer.h"
#include "slice.h"
#include "task_graph.h"

namespace spillway::detail {
namespace {

class MergePasses {
 public:
  MergePasses(JobState& job, const MergePlan& plan, std::vector<SortedRun> runs)
      : job_(job),
        plan_(plan),
        runs_(std::move(runs)),
        given_runs_(runs_.size()),
        workers_(plan.workers) {
    std::vector<std::uint64_t> bytes;
    bytes.reserve(runs_.size());
    for (const SortedRun& run : runs_) bytes.push_back(run.bytes);
    steps_ = PlanMergeSteps(bytes, plan.factor);
    runs_.resize(given_runs_ + steps_.size());
  }

  std::vector<SortedRun> Run() && {
    job_.session.progress.Begin(Phase::kMerge, TotalBytes());
    const std::size_t last_level = std::ranges::max(steps_, {}, &MergeStep::level).level;
    for (std::size_t level = 0; level <= last_level; ++level) {
      // A few steps at a time, so that disk space is given back as the level goes on.
      std::vector<std::size_t> group;
      for (std::size_t step = 0; step < steps_.size(); ++step) {
        if (steps_[step].level == level) group.push_back(step);
        if (group.size() == 2 * plan_.workers) RunTogether(std::exchange(group, {}));
      }
      RunTogether(group);
    }
    std::erase_if(runs_, [](const SortedRun& run) { return run.records == 0; });
    return std::move(runs_);
  }

 private:
  struct Worker {
    RunMerger merger;
    RunWriter writer;
  };

  struct Piece {
    std::size_t step;
    const std::vector<const SortedRun*>* inputs;
    Slice slice;
    SortedRun merged = {};
  };

  std::uint64_t TotalBytes() const {
    std::vector<std::uint64_t> bytes(runs_.size());
    std::uint64_t total = 0;
    for (std::size_t run = 0; run < given_runs_; ++run) bytes[run] = runs_[run].raw_bytes;
    for (std::size_t step = 0; step < steps_.size(); ++step) {
      for (const std::size_t input : steps_[step].inputs) bytes[given_runs_ + step] += bytes[input];
      total += bytes[given_runs_ + step];
    }
    return total;
  }

  void RunTogether(const std::vector<std::size_t>& steps) {
    std::vector<std::vector<const SortedRun*>> inputs(steps.size());
    std::vector<Piece> pieces;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      for (const std::size_t run : steps_[steps[i]].inputs) inputs[i].push_back(&runs_[run]);
      const Slicing slicing{
          .parts = job_.plan.partitions,
          .slice_bytes = ChooseSliceBytes(inputs[i], job_.plan.run_format, plan_)};
      for (const Slice& slice : CutSlices(inputs[i], job_.ops.order, slicing)) {
        pieces.push_back({steps[i], &inputs[i], slice});
      }
    }
    RunInOrder(job_.session, plan_.workers, pieces.size(),
               [&](std::size_t slot, std::size_t piece) { Merge(slot, pieces[piece]); });

    for (const Piece& piece : pieces) runs_[given_runs_ + piece.step].Append(piece.merged);
    RunInOrder(job_.session, plan_.workers, steps.size(), [&](std::size_t, std::size_t i) {
      const Doing merging(Activity::kMerge);
      runs_[given_runs_ + steps[i]].index.Thin(job_.runs.index_spacing_bytes());
      for (const std::size_t run : steps_[steps[i]].inputs)
        std::exchange(runs_[run], {}).DiscardExtents();
    });
    // Hadoop would not make these passes, so they are no part of what is predicted for it.
    if (job_.session.options.like_hadoop) return;
    for (const std::size_t step : steps) {
      ++job_.session.counters.merge_passes;
      job_.session.counters.spilled_records += runs_[given_runs_ + step].records;
      job_.session.counters.spilled_bytes += runs_[given_runs_ + step].bytes;
    }
  }

  void Merge(std::size_t slot, Piece& piece) {
    const Doing merging(Activity::kMerge);
    if (!workers_[slot]) {
      workers_[slot].reset(
          new Worker{RunMerger(job_, plan_.read_buffer_bytes, &job_.session.progress),
                     RunWriter(job_.plan.run_format, job_.session.spill_files, slot)});
    }
    auto& [merger, writer] = *workers_[slot];
    merger.Open(*piece.inputs, piece.slice);
    writer.Begin(Pages(), job_.runs.index_spacing_bytes());
    for (auto batch = merger.NextBatch(); !batch.empty(); batch = merger.NextBatch()) {
      writer.Append(piece.slice.partition, batch);
    }
    piece.merged = writer.Finish();
  }

  JobState& job_;
  const MergePlan& plan_;
  std::vector<SortedRun> runs_;  // Numbered as in the steps, and empty once merged.
  std::size_t given_runs_;
  std::vector<MergeStep> steps_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace

void MergeDownToFactor(JobState& job, const MergePlan& plan, std::vector<StoredRun>& runs) {
  const auto on_disk =
      std::ranges::partition(runs, [](auto& stored) { return !stored.run.on_disk(); });
  if (on_disk.size() <= plan.factor) return;
  std::vector<SortedRun> disk_runs;
  for (StoredRun& stored : on_disk) disk_runs.push_back(std::move(stored.run));
  runs.erase(on_disk.begin(), on_disk.end());
  for (SortedRun& run : MergePasses(job, plan, std::move(disk_runs)).Run()) {
    runs.push_back({Lease(), std::move(run)});
  }
}

}  // namespace spillway::detail
