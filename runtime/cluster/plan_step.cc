#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/core.h>
#include <spillway/sink.h>

#include "cluster_plan.h"
#include "file_shares.h"
#include "file_source.h"
#include "map_side.h"
#include "reduce_side.h"
#include "sources.h"
#include "steps.h"

namespace spillway::detail {
namespace {

// Each share has its own stretch of the split numbers.
constexpr std::uint64_t kMaxShares = 100'000;
constexpr std::uint64_t kSampledRangesPerShare = 8;
constexpr std::uint64_t kMaxSampledRanges = 2048;

// A mapper's named outputs, while it maps the sample.
class IgnoringSink final : public Sink {
 public:
  bool KeepsPartsApart() const override { return true; }
  void Write(Part, std::string_view, std::string_view) override {}
};

class Planner {
 public:
  Planner(const StartedJob& job, const StepRequest& request)
      : job_(job), request_(request), files_(job.inputs.size()) {
    for (std::size_t input = 0; input < files_.size(); ++input) List(input);
    if (std::ranges::none_of(files_, &std::optional<ProbedFiles>::has_value)) {
      ThrowNotDistributable("this job", "it reads no files");
    }
    share_count_ = std::clamp<std::uint64_t>(
        (input_bytes_ + request.task_bytes - 1) / request.task_bytes, 1, kMaxShares);
  }

  void Write() {
    WorkFileWriter file(request_.shared_dir / "plan");
    plan_.job_shape = ShapeOf(job_);
    plan_.output_header = job_.output.header;
    plan_.dealer_seed = RandomSeed();
    for (const Share& share : CutShares()) plan_.shares.push_back(file.Add(EncodeMessage(share)));
    if (!job_.ops.map_only) CutRanges();
    plan_.damaged = DamagedSoFar(job_);
    file.Close(plan_);

    const SinkPtr tasks = OutputFile(request_.shared_dir / "tasks");
    const std::size_t maps = plan_.shares.size();
    tasks->Open(false, 1);
    tasks->Write({}, "",
                 fmt::format("{} {} {}\n", plan_.has_scans ? maps : 0, maps, plan_.ranges.size()));
    tasks->Commit();
  }

 private:
  const FileSpec& SpecOf(std::size_t input) const {
    return std::get<FileSpec>(job_.inputs[input].spec);
  }

  void List(std::size_t input) {
    if (!std::holds_alternative<FileSpec>(job_.inputs[input].spec)) return;
    const FileSpec& spec = SpecOf(input);
    if (job_.inputs[input].finish && TallyOf(job_.inputs[input]) == nullptr) {
      ThrowNotDistributable("an input format with Finish",
                            "what it gathers would stay in each task's process");
    }
    std::vector<ListedFile> listed = ListFiles(spec.files, SIZE_MAX, OnAllThreads(job_.session));
    RefusePipes(listed);
    for (const ListedFile& file : listed) input_bytes_ += file.bytes;
    files_[input].emplace(std::move(listed), *spec.framing);
  }

  std::vector<Share> CutShares() {
    const Options& options = job_.session.options;
    // A mapper with state is then to see the same splits as on one machine.
    const std::uint64_t unit_bytes = options.splits_by_file ? options.split_bytes : 0;
    const std::uint64_t even_bytes =
        std::max(input_bytes_ / share_count_ + 1, share_count_ == 1 ? request_.task_bytes : 0);
    ShareCutter cutter(files_.size(), even_bytes, std::max<std::uint64_t>(unit_bytes, 1));
    for (std::size_t input = 0; input < files_.size(); ++input) {
      plan_.home_shares.push_back(cutter.current());
      if (files_[input]) cutter.Add(input, *files_[input], *SpecOf(input).framing);
    }
    std::vector<Share> shares = std::move(cutter).Finish();
    for (const Share& share : shares) {
      for (std::size_t input = 0; input < share.size(); ++input) {
        plan_.has_scans |= !share[input].empty() && share[input].back().range &&
                           SpecOf(input).framing->HasQuotes();
      }
    }
    return shares;
  }

  // Maps a sample, and cuts its runs where all the runs would have a task's worth between cuts.
  void CutRanges() {
    std::vector<OpenInput> sample;
    const std::uint64_t spacing_bytes =
        input_bytes_ / std::min(share_count_ * kSampledRangesPerShare, kMaxSampledRanges) + 1;
    for (std::size_t input = 0; input < files_.size(); ++input) {
      if (!files_[input] || share_count_ == 1 || ReducesWholeParts(job_.ops)) continue;
      const FileSpec& spec = SpecOf(input);
      auto ranges = SampleRanges(*files_[input], ContextFor(spec, job_), spacing_bytes);
      sample.push_back(
          {&job_.inputs[input], MakeListedSource(spec.files, spec.framing, std::move(ranges))});
    }

    const InputSize size = SizeOf(sample);
    JobState state(job_.ops, job_.session, size);
    state.dealer_seed = plan_.dealer_seed;
    const OutputOps ignored{std::make_shared<IgnoringSink>(), job_.output.format};
    MapSide map_side(state, job_.output.sink->KeepsPartsApart() ? &ignored : nullptr);
    map_side.Map(sample, true);
    map_side.Finish();

    const std::vector<StoredRun> runs = state.runs.TakeAll();
    const Slicing slicing{
        .parts = state.plan.partitions,
        .slice_bytes = std::max(size.bytes / share_count_, state.plan.run_format.block_bytes),
        .keeps_groups = true};
    const auto key_of = [](const std::optional<Cut>& cut) {
      return cut ? std::optional<std::string>(cut->record.key()) : std::nullopt;
    };
    for (const Slice& slice : CutSlices(ListRuns(runs), state.ops.order, slicing)) {
      plan_.ranges.push_back({slice.partition, key_of(slice.begin), key_of(slice.end)});
    }
  }

  const StartedJob& job_;
  const StepRequest& request_;
  std::vector<std::optional<ProbedFiles>> files_;  // By input; nothing for one in memory.
  std::uint64_t input_bytes_ = 0;
  std::uint64_t share_count_ = 1;  // As wanted. Files that cannot be cut make it fewer.
  ClusterPlan plan_;
};

}  // namespace

void RunPlanStep(const StartedJob& job, const StepRequest& request) {
  Planner(job, request).Write();
}

}  // namespace spillway::detail
