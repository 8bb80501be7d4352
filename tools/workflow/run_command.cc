#include <fcntl.h>
#include <unistd.h>

#include <optional>
#include <utility>

#include <fmt/format.h>

#include "commands.h"
#include "common/programs.h"
#include "earlier_run.h"
#include "engine.h"
#include "history/commands.h"
#include "history/display.h"
#include "history/workflow_run.h"
#include "job_list.h"
#include "live_display.h"
#include "load.h"
#include "lock_file.h"
#include "program/exit_code.h"
#include "program/signal_watcher.h"
#include "run_log.h"
#include "scope.h"
#include "streaming/hadoop_flags.h"
#include "workflow_command.h"
#include "workflow_options.h"

namespace spillway::workflow {
namespace {

using history::State;
using history::WorkflowRun;

constexpr std::string_view kSpeaker = "spillway workflow";
constexpr const char* kApplicationPath = "oozie.wf.application.path";

tools::ToolCommand RunCommand(WorkflowOptions& options) {
  return {.name = "spillway workflow run",
          .operands = "PATH",
          .description =
              "Checks a workflow and runs it here, with no server. PATH is a workflow.xml, a\n"
              ".joblist, or a directory with one. The steps that run together share the cores\n"
              "and the memory. It exits with 0 only if the workflow succeeds.",
          .examples =
              "spillway workflow run nightly/pipeline.joblist\n"
              "spillway workflow run app/ -D day=2026-09-01 --memory 4G",
          .flags = options.RunFlags()};
}

Verdict RunInView(const Definition& definition, WorkflowRun& workflow, RunRecord& run,
                  bool is_verbose) {
  std::optional<RunLog> log;
  if (definition.log_directory) log.emplace(Scope{definition}.LogDirectory(), run);
  std::optional<LiveDisplay> display;
  if (!is_verbose && isatty(STDERR_FILENO) != 0) display.emplace(definition, run);
  run.on_change = [&](const NodeRecord& node) {
    if (log) log->Add(node);
    if (is_verbose) detail::Say(kSpeaker, ChangeText(node));
  };
  Verdict verdict = RunToEnd(definition, run, [&] {
    if (display) display->Refresh();
    return workflow.IsAskedToStop();
  });
  if (display) display->Draw();
  if (log) log->AddLine(fmt::format("workflow {}", detail::NameOf(verdict.state)));
  return verdict;
}

// Returns the exit code.
int Report(history::Service& service, history::Id id, const WorkflowOptions& options) {
  const history::Status status = service.Inspect(id);
  if (options.as_json) history::PrintStatusJson(service, status);
  if (status.entry.state == State::kSucceeded) return 0;
  for (const NodeRecord& node : status.nodes) {
    if (node.state != NodeState::kError || options.is_verbose) continue;
    if (status.entry.message.contains(node.error_message)) continue;
    detail::Say(kSpeaker, ChangeText(node));
  }
  detail::Say(kSpeaker, history::OutcomeText(status.entry));
  return 1;
}

// Keeps a definition from running twice at once, whoever starts it.
class RunLock {
 public:
  explicit RunLock(const std::filesystem::path& source)
      : definition_(detail::File::Open(source, O_RDONLY)) {
    const std::string refusal = source.string() + kIsRunningAlready;
    LockOrRefuse(definition_, refusal);
    // An editor may put a new file in the definition's place meanwhile.
    companion_.emplace(source.parent_path() / fmt::format(".{}.lock", source.filename().string()),
                       refusal);
  }

 private:
  detail::File definition_;
  std::optional<LockFile> companion_;
};

// `resumed` is the entry of the run that goes on, if one does.
int Execute(const Definition& definition, WorkflowRun& workflow, const WorkflowOptions& options,
            const history::Entry& resumed = {}) {
  std::optional<RunLock> lock;
  if (!definition.may_overlap_itself) lock.emplace(definition.source);
  history::Outline outline = OutlineOf(definition);
  if (resumed.id != 0) outline.name = resumed.name;
  workflow.Begin(outline, resumed.id);
  Verdict verdict;
  try {
    RunRecord run(workflow.service(), workflow.id());
    verdict = RunInView(definition, workflow, run, options.is_verbose);
  } catch (const std::exception& error) {
    verdict = {State::kFailed, error.what()};
  }
  // Whoever hears of the end may start it again at once.
  lock.reset();
  workflow.service().Conclude(workflow.id(), verdict.state, verdict.message);
  return Report(workflow.service(), workflow.id(), options);
}

// Returns whether anything is left to do, and says so if not.
bool AnnounceResumption(const history::Status& earlier, const Parameters& given) {
  if (earlier.entry.state == State::kSucceeded) {
    detail::Say(kSpeaker, "nothing is left to do: " + history::OutcomeText(earlier.entry));
    return false;
  }
  if (const Words changed = ChangedProperties(earlier, given); !changed.empty()) {
    detail::Say(kSpeaker, fmt::format("the run keeps its own {}; for the values in job.properties, "
                                      "name that file with --config",
                                      fmt::join(changed, ", ")));
  }
  return true;
}

int Resume(const std::string& operand, const WorkflowOptions& options) {
  WorkflowRun workflow(options.share);
  const history::Status earlier = FindEarlierRun(workflow.service(), operand);
  Parameters parameters = options.GivenParameters();
  if (!AnnounceResumption(earlier, parameters))
    return Report(workflow.service(), earlier.entry.id, options);
  parameters.merge(ParametersOnRecord(earlier));
  const auto definition = LoadDefinition(earlier.entry.source, std::move(parameters));
  RequireDoneLinesUnchanged(*definition, earlier);
  return Execute(*definition, workflow, options, earlier.entry);
}

int Start(const std::string& path, const WorkflowOptions& options) {
  WorkflowRun workflow(options.share);
  const history::Status earlier =
      workflow.is_assigned() ? workflow.service().Inspect(workflow.id()) : history::Status();
  Parameters parameters = ParametersOnRecord(earlier);
  parameters.merge(options.GivenParameters());
  const auto definition = LoadDefinition(path, std::move(parameters));
  RequireDoneLinesUnchanged(*definition, earlier);
  return Execute(*definition, workflow, options);
}

// Returns the operand.
std::string ParseForServer(WorkflowOptions& options, Words words) {
  words.insert(words.begin(), "run");
  const std::optional<Words> operands = tools::ParseToolCommand(
      RunCommand(options), static_cast<int>(words.size()), tools::ExecList(words).data());
  if (options.share.cores != 0 || options.share.memory_bytes != 0) {
    ThrowUsage(
        "the server shares out cores and memory; submit's --cores and --memory set each step's");
  }
  return OnlyOperand(operands.value_or(Words()));
}

int UnlessSignalled(int exit_code) {
  if (WorkflowRun::stop_signal() != 0) detail::DieBy(WorkflowRun::stop_signal());
  return exit_code;
}

}  // namespace

int RunMain(int argc, char** argv) {
  WorkflowOptions options;
  return UnlessSignalled(tools::RunToolCommand(
      RunCommand(options), argc, argv,
      [&](const Words& operands) { return Start(OnlyOperand(operands), options); }));
}

int ResumeMain(int argc, char** argv) {
  WorkflowOptions options;
  const tools::ToolCommand command{
      .name = "spillway workflow resume",
      .operands = "PATH|ID|NAME",
      .description =
          "Goes on with a workflow that failed or was killed, without redoing the steps that\n"
          "succeeded. A path or a name stands for its newest run. The definition is read\n"
          "afresh; the parameters stay as they were, unless -D or --config changes them.",
      .examples = "spillway workflow resume nightly/\nspillway workflow resume 42 -D limit=100",
      .flags = options.RunFlags()};
  return UnlessSignalled(tools::RunToolCommand(command, argc, argv, [&](const Words& operands) {
    return Resume(OnlyOperand(operands), options);
  }));
}

history::Outline OutlineOf(const Words& arguments) {
  WorkflowOptions options;
  const std::string path = ParseForServer(options, arguments);
  return OutlineOf(*LoadDefinition(path, options.GivenParameters()));
}

history::Outline OutlineOfApplication(const history::Properties& properties) {
  Definition only_parameters;
  Parameters& parameters = only_parameters.parameters;
  for (const auto& [name, text] : properties) parameters[name] = {text, {name}};
  const Parameter given =
      parameters.insert({kApplicationPath, {"", {kApplicationPath}}}).first->second;
  const std::string path = jobs::streaming::LocalPath(
      Scope{only_parameters}.Constant(Template::Parse(given.text, given.place)));
  if (!path.starts_with('/')) ThrowUsage("{} must be an absolute path", kApplicationPath);
  return OutlineOf(*LoadDefinition(path, parameters));
}

Resumption ResumptionOf(history::Service& service, const Words& arguments) {
  WorkflowOptions options;
  const history::Status earlier = FindEarlierRun(service, ParseForServer(options, arguments));
  const Parameters given = options.GivenParameters();
  Resumption resumption{earlier.entry.id, AnnounceResumption(earlier, given)};
  for (const auto& [name, parameter] : given) resumption.settings[name] = parameter.text;
  return resumption;
}

}  // namespace spillway::workflow
