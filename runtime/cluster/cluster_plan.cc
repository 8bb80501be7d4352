#include "cluster_plan.h"

#include <tuple>
#include <variant>

#include <fmt/core.h>
#include <spillway/error.h>

#include "files_state.h"

namespace spillway::detail {

Slice ReducedRange::slice() const {
  const auto cut_at = [](const std::optional<std::string>& key) {
    return key ? std::optional(Cut::BeforeGroupOf(*key)) : std::nullopt;
  };
  return {.partition = partition, .begin = cut_at(begin), .end = cut_at(end)};
}

ClusterPlan ClusterPlan::Take(WorkFileReader& file, const StartedJob& job) {
  auto plan = file.TakeContents<ClusterPlan>();
  if (plan.job_shape != ShapeOf(job)) {
    ThrowNotDistributable("this job", "it differs from one process to the next");
  }
  if (plan.output_header != job.output.header) {
    ThrowNotDistributable(
        "this output", "its header differs from one process to the next, as a SequenceFile's does");
  }
  return plan;
}

std::string ShapeOf(const StartedJob& job) {
  const MapPlan plan = PlanMap(job.ops, job.session, {});
  const Options& options = job.session.options;
  return EncodeMessage(std::tuple(job.inputs.size(), job.ops.map_only, job.ops.key_bytes,
                                  job.ops.value_bytes, options.reducers, options.partitioner,
                                  plan.bundles, plan.run_format.has_order, plan.run_format.codec));
}

DamagedFiles DamagedSoFar(const StartedJob& job) {
  DamagedFiles damaged(job.inputs.size());
  for (std::size_t input = 0; input < damaged.size(); ++input) {
    if (const auto* spec = std::get_if<FileSpec>(&job.inputs[input].spec)) {
      damaged[input] = FilesState::PassedOver(spec->files);
    }
  }
  return damaged;
}

Tallying* TallyOf(const MapInput& input) {
  const auto* const spec = std::get_if<FileSpec>(&input.spec);
  if (spec == nullptr) return nullptr;
  // A framing is const to the engine, but its tally is there to be changed.
  return const_cast<Tallying*>(dynamic_cast<const Tallying*>(spec->framing.get()));
}

ReadContext ContextFor(const FileSpec& spec, const StartedJob& job) {
  const MapPlan plan = PlanMap(job.ops, job.session, {});
  return {spec.files,
          spec.framing,
          {.block_bytes = plan.input_block_bytes,
           .max_record_bytes = plan.max_record_bytes,
           .check_cancelled = [&session = job.session] { session.cancellation.Check(); }}};
}

void ThrowNotDistributable(std::string_view subject, std::string_view reason) {
  throw Error(ErrorCode::kUsage, fmt::format("{} cannot be distributed: {}", subject, reason));
}

void RefusePipes(std::span<const ListedFile> files) {
  for (const ListedFile& file : files) {
    if (file.is_pipe || file.path == "-") {
      ThrowNotDistributable(file.name(), "tasks can read only regular files");
    }
  }
}

}  // namespace spillway::detail
