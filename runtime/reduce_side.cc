#include "reduce_side.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "combined_stream.h"
#include "grouped_stream.h"
#include "hadoop/shuffle_model.h"
#include "merge_ahead.h"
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
// No reducer takes records faster than so many threads merge them.
constexpr std::size_t kMaxHelpersPerPart = 16;
// How far one helper merges ahead, and writes behind, so that both stay in the cache. Each further
// one needs room for whole slices. bench/check-limits --checks streaming shows its effect.
constexpr std::uint64_t kHelperWindowBytes = 4 * kMiB;
// Less is not worth waking other threads to free.
constexpr std::uint64_t kParallelFreeBytes = 16 * kMiB;

class ReduceSide {
 public:
  ReduceSide(JobState& job, const OutputOps& output)
      : job_(job), session_(job.session), output_(output), stored_(job.runs.TakeAll()) {
    lease_ = LeaseMergeMemory(session_);
    const Options& options = session_.options;
    // Hadoop's factor binds only what its reducers have no memory for.
    plan_ = PlanMerge(ListRuns(stored_), job.plan.run_format, lease_.bytes(), session_.threads,
                      options.like_hadoop ? 0 : options.sort_factor);
    if (reduces_whole_parts() && plan_.workers > parts()) {
      helpers_ = std::min(plan_.workers - parts(), kMaxHelpersPerPart * parts());
    }
    // The rest is for the buckets' tables, or for what is merged ahead.
    if (job.plan.bundles || helpers_ != 0) plan_.in_flight_bytes /= 2;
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
    slices_ = PlanSlices(job_.sampler ? &range_cuts : nullptr);
    if (const auto only = job_.only_partition) {
      std::erase_if(slices_, [&](const Slice& slice) { return slice.partition != *only; });
    }
    slice_loads_.resize(slices_.size());
    reclaimer_.emplace(job_.ops.order, runs_, slices_);
    OrderedWriter writer(session_, output_, output_.header,
                         output_.sink->KeepsPartsApart() ? all_parts() : 1, plan_.in_flight_bytes);
    workers_.resize(plan_.workers);
    helpers_ != 0 ? ReduceWithHelpers(writer) : ReduceSlices(writer);
    if (session_.options.profile) ProfilePartitions();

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

  void ReduceSlices(OrderedWriter& writer) {
    const std::vector<std::size_t> starting_order = StartingOrder();
    RunInOrder(session_, plan_.workers, slices_.size(), [&](std::size_t slot, std::size_t place) {
      const Doing reducing(Activity::kReduce);
      const std::size_t number = starting_order[place];
      const Slice& slice = slices_[number];
      RunMerger& merger = WorkerOf(slot).merger;
      const Turn turn = TurnOf(slice, number, slice.is_last_of_part);
      slice_loads_[number].seconds = RunTask(slot, slice, writer, turn, [&](int) -> RecordStream& {
        merger.Open(runs_, slice);
        return merger;
      });
      FinishSlice(number, merger, true);
    });
  }

  // Each part has one reducer, and the threads that are left merge and write for them.
  void ReduceWithHelpers(OrderedWriter& writer) {
    std::vector<std::size_t> first_slices;
    for (std::size_t number = 0; number < slices_.size(); ++number) {
      if (slices_[number].index_in_part == 0) first_slices.push_back(number);
    }
    first_slices.push_back(slices_.size());
    const std::uint64_t room_bytes = plan_.in_flight_bytes / parts();
    const std::uint64_t window_bytes =
        helpers_ > parts() ? room_bytes : std::min(room_bytes, kHelperWindowBytes);
    writer.AllowBacklog(2 * window_bytes * parts());
    const auto merge_of = [&](std::size_t part) {
      const std::size_t first = first_slices[part];
      return std::make_unique<MergeAhead>(
          session_, runs_, std::span(slices_).subspan(first, first_slices[part + 1] - first),
          window_bytes, [this, first](std::size_t slice, const RunMerger& by) {
            FinishSlice(first + slice, by, session_.options.max_attempts == 1);
          });
    };
    std::vector<std::unique_ptr<MergeAhead>> merges;
    merges.reserve(parts());
    for (std::size_t part = 0; part < parts(); ++part) merges.push_back(merge_of(part));

    const std::size_t tasks = parts() + std::min(helpers_, slices_.size() - parts());
    RunInOrder(session_, plan_.workers, tasks, [&](std::size_t slot, std::size_t task) {
      const Doing reducing(Activity::kReduce);
      const std::size_t part = task % parts();
      RunMerger& merger = WorkerOf(slot).merger;
      const Slice& first = slices_[first_slices[part]];
      const Turn turn = TurnOf(first, part, true);
      if (task >= parts())
        return merges[part]->Help(merger, task, [&] { writer.WriteBacklog(turn.lane); });

      std::unique_ptr<MergeAhead> again;
      const auto open = [&](int attempt) -> RecordStream& {
        if (attempt > 1) {
          merges[part]->Stop();
          again = merge_of(part);
        }
        return (again ? again : merges[part])->Start(merger);
      };
      slice_loads_[first_slices[part]].seconds = RunTask(slot, first, writer, turn, open);
    });
  }

  Worker& WorkerOf(std::size_t slot) {
    if (!workers_[slot]) {
      workers_[slot].reset(
          new Worker{RunMerger(job_, plan_.read_buffer_bytes, &session_.progress)});
    }
    return *workers_[slot];
  }

  Turn TurnOf(const Slice& slice, std::size_t task, bool closes_part) const {
    const bool has_lanes = output_.sink->KeepsPartsApart();
    return {.part = {.partition = slice.part},
            .lane = has_lanes ? slice.part : 0,
            .sequence = has_lanes ? slice.index_in_part : task,
            .closes_part = closes_part};
  }

  // `open` gives an attempt its records, which begin with the slice's. Returns the seconds taken.
  double RunTask(std::size_t slot, const Slice& slice, OrderedWriter& writer, const Turn& turn,
                 const std::function<RecordStream&(int attempt)>& open) {
    const double begin_seconds = session_.elapsed_seconds();
    Retry(session_.options, [&](int attempt) {
      TaskOutput output(job_, output_, writer, turn, slot, workers_[slot]->output_buffer);
      return Attempt(slot, slice, open(attempt), output, attempt);
    });
    return session_.elapsed_seconds() - begin_seconds;
  }

  void FinishSlice(std::size_t number, const RunMerger& merger, bool is_final) {
    if (is_final) reclaimer_->Finish(number, merger.bytes());
    // A helper of a failed attempt may finish the same slice as the next attempt.
    const std::scoped_lock lock(loads_mutex_);
    slice_loads_[number].records = merger.records();
    slice_loads_[number].bytes = merger.bytes();
  }

  void ProfilePartitions() {
    job_.profile.partitions.resize(all_parts());
    for (std::size_t number = 0; number < slices_.size(); ++number) {
      Profile::Partition& partition = job_.profile.partitions[slices_[number].part];
      partition.records += slice_loads_[number].records;
      partition.bytes += slice_loads_[number].bytes;
      partition.seconds += slice_loads_[number].seconds;
    }
  }

  bool reduces_whole_parts() const { return ReducesWholeParts(job_.ops); }
  std::uint32_t all_parts() const { return static_cast<std::uint32_t>(session_.options.reducers); }
  // Those that this process reduces.
  std::uint32_t parts() const { return job_.only_partition ? 1 : all_parts(); }

  std::vector<Slice> PlanSlices(const std::vector<std::string>* range_cuts) const {
    const JobOps& ops = job_.ops;
    return CutSlices(runs_, ops.order,
                     {.parts = all_parts(),
                      .range_cuts = range_cuts,
                      .slice_bytes = reduces_whole_parts() && helpers_ == 0
                                         ? std::numeric_limits<std::uint64_t>::max()
                                         : ChooseSliceBytes(runs_, job_.plan.run_format, plan_),
                      .keeps_groups = ops.reduce != nullptr || ops.combines_pairs ||
                                      job_.plan.bundles || ops.order.same_group != nullptr});
  }

  // Writes to one file take turns, so parts with files of their own advance side by side.
  std::vector<std::size_t> StartingOrder() const {
    std::vector<std::size_t> numbers(slices_.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    if (!output_.sink->KeepsPartsApart()) return numbers;
    const auto at_once = std::min<std::size_t>(plan_.workers, kMaxPartsAtOnce);
    std::ranges::sort(numbers, {}, [&](std::size_t number) {
      const Slice& slice = slices_[number];
      return std::tuple(slice.part / at_once, slice.index_in_part, slice.part);
    });
    return numbers;
  }

  std::exception_ptr Attempt(std::size_t slot, const Slice& slice, RecordStream& merged,
                             TaskOutput& output, int attempt) {
    Worker& worker = *workers_[slot];
    const JobOps& ops = job_.ops;
    ++worker.counters.launched_reduces;
    session_.progress.StartTask();
    Counters counters;
    CombinedStream combined(merged, CombinedStream::From::kRuns, ops, job_.plan.max_record_bytes,
                            counters);
    std::optional<UnbundledStream> unbundled;
    RecordStream* records = &merged;
    if (job_.plan.bundles) {
      records = &unbundled.emplace(merged, job_, slot, plan_.in_flight_bytes / plan_.workers);
    } else if (ops.combines_pairs) {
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
        session_.progress.FailTask();
        return failure;
      }
      counters.reduce_output_records = task.emitted_records();
      counters.Add(task.counters());
    }
    if (session_.options.like_hadoop && ops.combines_pairs) {
      // There, what is left to combine is the reducer's work.
      counters.reduce_input_records = std::exchange(counters.combine_input_records, 0);
      counters.combine_output_records = 0;
    }
    counters.bytes_written = output.Commit();
    worker.counters.Add(counters);
    session_.progress.FinishTask(counters);
    return nullptr;
  }

  JobState& job_;
  Session& session_;
  const OutputOps& output_;
  std::vector<StoredRun> stored_;
  std::vector<const SortedRun*> runs_;
  Lease lease_;
  MergePlan plan_;
  std::size_t helpers_ = 0;  // Threads that merge ahead of reducers with state.
  std::vector<Slice> slices_;
  std::mutex loads_mutex_;
  std::vector<Profile::Partition> slice_loads_;
  std::optional<RunReclaimer> reclaimer_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace

Lease LeaseMergeMemory(Session& session) {
  return session.budget->Take(
      std::clamp(session.budget->free_bytes(), kMinMergeBytes, WantedMergeBytes(session.threads)));
}

bool ReducesWholeParts(const JobOps& job) { return job.reducer_has_state && !job.allows_any_order; }

void RunReduceSide(JobState& job, const OutputOps& output) { ReduceSide(job, output).Run(); }

}  // namespace spillway::detail
