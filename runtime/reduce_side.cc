#include "reduce_side.h"

#include <algorithm>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "combined_stream.h"
#include "grouped_stream.h"
#include "hadoop/shuffle_model.h"
#include "merge_passes.h"
#include "merge_plan.h"
#include "ordered_writer.h"
#include "run_merger.h"
#include "run_reclaimer.h"
#include "slice.h"
#include "task_attempt.h"
#include "task_graph.h"
#include "task_output.h"
#include "unbundled_stream.h"

namespace spillway::detail {
namespace {

constexpr std::uint64_t kMinMergeBytes = 16 * kMiB;
constexpr std::uint32_t kMaxPartsAtOnce = 16;
// Less is not worth waking other threads to free.
constexpr std::uint64_t kParallelFreeBytes = 16 * kMiB;

class ReduceSide {
 public:
  ReduceSide(JobState& job, const OutputOps& output)
      : job_(job), session_(job.session), output_(output), stored_(job.runs.TakeAll()) {
    lease_ = session_.budget->Take(std::clamp(session_.budget->free_bytes(), kMinMergeBytes,
                                              WantedMergeBytes(session_.threads)));
    const Options& options = session_.options;
    // Hadoop's factor binds only what its reducers have no memory for.
    plan_ = PlanMerge(ListRuns(stored_), job.plan.run_format, lease_.bytes(), session_.threads,
                      options.like_hadoop ? 0 : options.sort_factor);
    if (job.plan.bundles) plan_.in_flight_bytes /= 2;  // The rest is for the buckets' tables.
    if (options.like_hadoop) {
      CountReducerPasses(ListRuns(stored_), job.plan.run_format, options, session_.counters);
    } else {
      session_.stats.settings.sort_factor = static_cast<int>(plan_.factor);
    }
  }

  void Run() {
    session_.Time(&Stats::merge_seconds, [&] { MergeDownToFactor(job_, plan_, stored_); });
    session_.Time(&Stats::reduce_seconds, [&] { Reduce(); });
  }

 private:
  struct Worker {
    RunMerger merger;
    ByteBuffer emit_buffer = {};
    ByteBuffer output_buffer = {};
    Counters counters = {};
  };

  void Reduce() {
    runs_ = ListRuns(stored_);
    std::uint64_t bytes = 0;
    std::uint64_t records = 0;
    for (const SortedRun* run : runs_) {
      bytes += run->raw_bytes;
      records += run->records;
      // As in Hadoop, a record counts again when the last pass reads it from disk.
      if (run->on_disk()) session_.counters.spilled_records += run->records;
    }
    session_.progress.Begin(Phase::kReduce, bytes, true);
    if (output_.expect_records && job_.ops.reduce == nullptr) output_.expect_records(records);

    const std::vector<std::string> range_cuts =
        job_.sampler ? job_.sampler->Cuts() : std::vector<std::string>();
    const std::vector<Slice> slices = PlanSlices(job_.sampler ? &range_cuts : nullptr);
    const bool has_lanes = output_.sink->KeepsPartsApart();
    OrderedWriter writer(session_, output_, output_.header, has_lanes ? parts() : 1,
                         plan_.in_flight_bytes);
    workers_.resize(plan_.workers);
    std::vector<Profile::Partition> slice_loads(slices.size());
    RunReclaimer reclaimer(job_.ops.order, runs_, slices);
    const std::vector<std::size_t> starting_order = StartingOrder(slices);
    RunInOrder(session_, plan_.workers, slices.size(), [&](std::size_t slot, std::size_t place) {
      const Doing reducing(Activity::kReduce);
      const std::size_t number = starting_order[place];
      const Slice& slice = slices[number];
      const Turn turn{.part = {.partition = slice.part},
                      .lane = has_lanes ? slice.part : 0,
                      .sequence = has_lanes ? slice.index_in_part : number,
                      .closes_part = slice.is_last_of_part};
      if (!workers_[slot])
        workers_[slot].reset(
            new Worker{RunMerger(job_, plan_.read_buffer_bytes, &session_.progress)});
      const double begin_seconds = session_.elapsed_seconds();
      Retry(session_.options, [&](int attempt) {
        TaskOutput output(job_, output_, writer, turn, slot, workers_[slot]->output_buffer);
        return Attempt(slot, slice, output, attempt);
      });
      const RunMerger& merger = workers_[slot]->merger;
      slice_loads[number] = {merger.records(), merger.bytes(),
                             session_.elapsed_seconds() - begin_seconds};
      reclaimer.Finish(number, merger.bytes());
    });
    if (session_.options.profile) ProfilePartitions(slices, slice_loads);

    ++session_.counters.merge_passes;
    for (const auto& worker : workers_) {
      if (worker) session_.counters.Add(worker->counters);
    }
    if (bytes >= kParallelFreeBytes) {
      RunInOrder(session_, plan_.workers, stored_.size(), [&](std::size_t, std::size_t run) {
        const Doing reducing(Activity::kReduce);
        std::exchange(stored_[run], {}).run.DiscardExtents();
      });
    }
  }

  void ProfilePartitions(std::span<const Slice> slices, std::span<const Profile::Partition> loads) {
    job_.profile.partitions.resize(parts());
    for (std::size_t number = 0; number < slices.size(); ++number) {
      Profile::Partition& partition = job_.profile.partitions[slices[number].part];
      partition.records += loads[number].records;
      partition.bytes += loads[number].bytes;
      partition.seconds += loads[number].seconds;
    }
  }

  std::uint32_t parts() const { return static_cast<std::uint32_t>(session_.options.reducers); }

  std::vector<Slice> PlanSlices(const std::vector<std::string>* range_cuts) const {
    const JobOps& ops = job_.ops;
    return CutSlices(runs_, ops.order,
                     {.parts = parts(),
                      .range_cuts = range_cuts,
                      .slice_bytes = ops.reducer_has_state && !ops.allows_any_order
                                         ? std::numeric_limits<std::uint64_t>::max()
                                         : ChooseSliceBytes(runs_, job_.plan.run_format, plan_),
                      .keeps_groups = ops.reduce != nullptr || ops.combine != nullptr ||
                                      job_.plan.bundles || ops.order.same_group != nullptr});
  }

  // Writes to one file take turns, so parts with files of their own advance side by side.
  std::vector<std::size_t> StartingOrder(std::span<const Slice> slices) const {
    std::vector<std::size_t> numbers(slices.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    if (!output_.sink->KeepsPartsApart()) return numbers;
    const auto at_once = std::min<std::size_t>(plan_.workers, kMaxPartsAtOnce);
    std::ranges::sort(numbers, {}, [&](std::size_t number) {
      const Slice& slice = slices[number];
      return std::tuple(slice.part / at_once, slice.index_in_part, slice.part);
    });
    return numbers;
  }

  std::exception_ptr Attempt(std::size_t slot, const Slice& slice, TaskOutput& output,
                             int attempt) {
    Worker& worker = *workers_[slot];
    const JobOps& ops = job_.ops;
    ++worker.counters.launched_reduces;
    worker.merger.Open(runs_, slice);
    Counters counters;
    CombinedStream combined(worker.merger, CombinedStream::From::kRuns, ops,
                            job_.plan.max_record_bytes, counters);
    std::optional<UnbundledStream> unbundled;
    RecordStream* records = &worker.merger;
    if (job_.plan.bundles) {
      records =
          &unbundled.emplace(worker.merger, job_, slot, plan_.in_flight_bytes / plan_.workers);
    } else if (ops.combine != nullptr) {
      records = &combined;
    }
    GroupedStream groups(*records, ops.order, counters);
    if (ops.reduce == nullptr) {
      bool key_goes_on = false;
      for (auto batch = groups.NextBatch(); !batch.empty(); batch = groups.NextBatch()) {
        key_goes_on = slice.end && slice.end->Divides(ops.order, batch.back().key());
        output.Write(batch);
      }
      counters.reduce_output_records = counters.reduce_input_records;
      // The slice in which a key ends counts it.
      if (key_goes_on) --counters.reduce_input_groups;
    } else {
      TaskAttempt task(job_, worker.emit_buffer,
                       {.activity = "reducing",
                        .consume = output.PackedWriter(),
                        .write_named = output.NamedWriter(),
                        .partition = slice.part,
                        .attempt = attempt});
      if (std::exception_ptr failure = task.Reduce(ops.reduce, groups)) {
        ++worker.counters.failed_reduces;
        return failure;
      }
      counters.reduce_output_records = task.emitted_records();
      counters.Add(task.counters());
    }
    if (session_.options.like_hadoop && ops.combine != nullptr) {
      // There, what is left to combine is the reducer's work.
      counters.reduce_input_records = std::exchange(counters.combine_input_records, 0);
      counters.combine_output_records = 0;
    }
    counters.bytes_written = output.Commit();
    worker.counters.Add(counters);
    return nullptr;
  }

  JobState& job_;
  Session& session_;
  const OutputOps& output_;
  std::vector<StoredRun> stored_;
  std::vector<const SortedRun*> runs_;
  Lease lease_;
  MergePlan plan_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace

void RunReduceSide(JobState& job, const OutputOps& output) { ReduceSide(job, output).Run(); }

}  // namespace spillway::detail
