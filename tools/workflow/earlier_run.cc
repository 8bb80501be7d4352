#include "earlier_run.h"

#include <unistd.h>

#include <chrono>
#include <filesystem>

#include "history/account.h"
#include "load.h"

namespace spillway::workflow {
namespace {

namespace fs = std::filesystem;

// One that was refused, as another was running, has done nothing to go on from.
history::Id NewestThatBegan(history::Service& service, history::Filter filter) {
  filter.kinds = {history::Kind::kWorkflow};
  filter.users = {history::Account::Of(geteuid()).name};
  filter.limit = -1;
  for (const history::Entry& run : service.List(filter)) {
    if (!run.message.ends_with(kIsRunningAlready)) return run.id;
  }
  return 0;
}

history::Id EarlierRunId(history::Service& service, const std::string& operand) {
  const fs::path path = operand;
  if (fs::is_regular_file(path) || fs::exists(path / "workflow.xml") ||
      fs::exists(path / "pipeline.joblist")) {
    const history::Id id =
        NewestThatBegan(service, {.sources = {SourcePathOf(DefinitionFileAt(path))}});
    if (id == 0) throw Error(ErrorCode::kBadInput, "no run of " + operand + " is on record");
    return id;
  }
  const history::Id found = service.Find(operand);
  const history::Id named =
      operand != std::to_string(found) ? NewestThatBegan(service, {.names = {operand}}) : 0;
  return named != 0 ? named : found;
}

}  // namespace

history::Status FindEarlierRun(history::Service& service, const std::string& operand) {
  history::Status run = service.Inspect(EarlierRunId(service, operand));
  const history::Entry& entry = run.entry;
  if (entry.kind != history::Kind::kWorkflow || entry.source.empty()) {
    ThrowUsage("{} is not a workflow that has begun", entry.id);
  }
  if (entry.uid != geteuid()) ThrowUsage("only {} may resume workflow {}", entry.user, entry.id);
  return run;
}

Parameters ParametersOnRecord(const history::Status& run) {
  Parameters parameters;
  for (const auto& [name, text] : run.details.settings) {
    parameters[name] = {text, {fmt::format("{} of workflow {}", name, run.entry.id)}};
  }
  return parameters;
}

Words ChangedProperties(const history::Status& run, const Parameters& given) {
  const fs::path path = fs::path(run.entry.source).replace_filename("job.properties");
  Words changed;
  const std::chrono::sys_time<std::chrono::nanoseconds> last_attempt{
      std::chrono::nanoseconds(run.entry.submitted)};
  if (!fs::exists(path) ||
      std::chrono::file_clock::to_sys(fs::last_write_time(path)) < last_attempt)
    return changed;
  for (const auto& [name, parameter] : ReadParameterFile(path)) {
    const auto kept = run.details.settings.find(name);
    if (kept != run.details.settings.end() && kept->second != parameter.text &&
        !given.contains(name))
      changed.push_back(name);
  }
  return changed;
}

}  // namespace spillway::workflow
