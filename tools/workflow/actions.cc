#include "actions.h"

#include <optional>
#include <utility>

#include "file_operations.h"
#include "properties_file.h"
#include "step_plan.h"

namespace spillway::workflow {
namespace {

// It is on record, as ${...} might give another path when the workflow resumes.
constexpr const char* kOutputKey = "spillway.output";
constexpr std::size_t kMaxCapturedBytes = 64 << 10;

std::optional<StepOutput> OutputIn(const history::Properties& data, const Node& node,
                                   const RunRecord& run) {
  if (!data.contains(kOutputKey)) return std::nullopt;
  return StepOutput(data.at(kOutputKey), run.entry().id, node.owner->top().existing_output);
}

// All are worked out first, so that a mistake in the last leaves the files alone.
std::vector<FileChange> ChangesOf(const Node& node, const Scope& scope) {
  std::vector<FileChange> changes;
  changes.reserve(node.operations.size());
  for (const FileOperation& operation : node.operations) changes.emplace_back(operation, scope);
  return changes;
}

}  // namespace

history::Id StartJob(const Node& node, NodeRecord record, int width, RunRecord& run) {
  const Scope scope{*node.owner, &run};
  const StepPlan plan(node.job, scope);
  for (const FileChange& change : ChangesOf(node, scope)) change.Apply();
  record.data.clear();
  if (plan.output()) record.data[kOutputKey] = *plan.output();
  const std::optional<StepOutput> output = OutputIn(record.data, node, run);
  std::unique_ptr<LockFile> claim = output ? output->Claim() : nullptr;
  if (output) output->Prepare();
  const history::Id job = run.SaveAndStart(
      std::move(record), {.entry = {.command = plan.Command(output ? output->draft() : ""),
                                    .directory = node.owner->directory()},
                          .surroundings = plan.Surroundings(),
                          .width = width});
  run.output_claims[node.name] = std::move(claim);
  return job;
}

// No operation is repeated: a second delete might take what the move after it has put there.
void ChangeFiles(const Node& node, NodeRecord record, RunRecord& run) {
  const std::string begun = "begun";
  std::map<std::string, int> occurrences;
  for (const FileChange& change : ChangesOf(node, {*node.owner, &run})) {
    const std::string description = change.Description();
    const std::string key = fmt::format("{} ({})", description, ++occurrences[description]);
    std::string& progress = record.data[key];
    if (progress == "done") continue;
    const bool may_be_done = std::exchange(progress, begun) == begun;
    run.Save(record);
    try {
      change.Apply(may_be_done);
    } catch (const std::exception&) {
      record.data.erase(key);
      run.Save(record);
      throw;
    }
    // It is saved before anything else is done.
    progress = "done";
  }
  run.Save(record);
}

void PassParameters(const Node& node, NodeRecord record, RunRecord& run) {
  for (const auto& [name, value] : node.sub_workflow->passed_parameters) {
    record.data.try_emplace(name, Scope{*node.owner, &run}.Render(value).text);
  }
  run.Save(record);
}

history::Properties CollectResults(const Node& node, const history::Entry& job, bool may_be_done,
                                   RunRecord& run) {
  std::unique_ptr<LockFile> claim = std::move(run.output_claims[node.name]);
  history::Properties data = run[node.name].data;
  if (node.job.captures_output) {
    const std::string text = run.service().ReadLog(job.id, job.attempts, history::Log::kOut, 0);
    if (text.size() > kMaxCapturedBytes) {
      throw Error(ErrorCode::kLimit, "it printed more than the 64 KiB that can be captured");
    }
    for (const auto& [name, value] : ParseProperties(text, "its output", /*is_typed=*/false)) {
      if (name != kOutputKey) data[name] = value.text;
    }
  }
  if (const auto output = OutputIn(data, node, run)) {
    if (!claim) claim = output->Claim();
    output->Publish(may_be_done);
  }
  return data;
}

void DiscardResults(const Node& node, RunRecord& run) {
  if (const auto output = OutputIn(run[node.name].data, node, run)) output->DiscardDraft();
  run.output_claims.erase(node.name);
}

}  // namespace spillway::workflow
