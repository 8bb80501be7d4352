#include "load.h"

#include <unistd.h>

#include <map>
#include <ranges>
#include <utility>
#include <vector>

#include "file_operations.h"
#include "graph_check.h"
#include "history/account.h"
#include "history/display.h"
#include "job_list.h"
#include "oozie_workflow.h"
#include "properties_file.h"
#include "step_plan.h"
#include "xml_file.h"

namespace spillway::workflow {
namespace {

namespace fs = std::filesystem;

bool IsXmlFile(const fs::path& path) {
  return records::EqualIgnoringCase(path.extension().native(), ".xml");
}

// A run by hand counts as scheduled for now.
void AddBuiltInParameters(Parameters& parameters) {
  parameters.insert({"user.name", {history::Account::Of(geteuid()).name}});
  const Parameter& time =
      parameters.insert({kScheduledTime, {history::TimeText(history::Now())}}).first->second;
  parameters.insert({kScheduledDate, {time.text.substr(0, time.text.find('T')), time.place}});
}

void ApplyOwnParameters(Definition& definition) {
  const auto apply = [&](const char* name, const std::function<void(detail::FlagValue)>& set) {
    const auto found = definition.parameters.find(name);
    if (found == definition.parameters.end()) return;
    const Parameter& parameter = found->second;
    const std::string text =
        Scope{definition}.Constant(Template::Parse(parameter.text, parameter.place));
    parameter.place.Blame([&] { set({name, text}); });
  };
  apply("spillway.existing-output", [&](detail::FlagValue value) {
    definition.existing_output = value.Choice<ExistingOutput>();
  });
  apply("spillway.allow-overlap",
        [&](detail::FlagValue value) { definition.may_overlap_itself = value.Boolean(); });
}

// Works out whatever can be before the run.
void Rehearse(const Node& node) {
  const Scope scope{*node.owner};
  scope.Render(node.message);
  for (const Template& condition : node.conditions) scope.Holds(condition);
  for (const FileOperation& operation : node.operations) (void)FileChange(operation, scope);
  if (node.kind == Node::Kind::kJob) (void)StepPlan(node.job, scope);
  if (!node.sub_workflow) return;
  for (const auto& [name, value] : node.sub_workflow->passed_parameters) scope.Render(value);
}

using Writers = std::map<fs::path, const Node*>;
using Plans = std::vector<StepPlan>;  // One for each node.

// Every job of a list runs, so one output would push another aside.
Writers SeparateOutputs(const Definition& definition, const Plans& plans) {
  Writers writers;
  for (const auto& [node, plan] : std::views::zip(definition.nodes, plans)) {
    const std::optional<fs::path>& output = plan.output();
    if (!output) continue;
    // Paths sort by their parts, so what holds this one, or lies in it, is next to it.
    const auto next = writers.lower_bound(*output);
    for (const auto other : {next, next == writers.begin() ? next : std::prev(next)}) {
      if (other == writers.end()) continue;
      if (!IsWithin(*output, other->first) && !IsWithin(other->first, *output)) continue;
      node.place.Refuse("the output {} overlaps that of {}, on line {}", output->string(),
                        other->second->name, other->second->place.line);
    }
    writers.emplace(*output, &node);
  }
  return writers;
}

// Side by side, a chain would get another's output from the run before.
void RequireIndependentChains(const Definition& definition, const Plans& plans,
                              const Writers& writers) {
  if (definition.concurrency == 1) return;
  for (const auto& [node, plan] : std::views::zip(definition.nodes, plans)) {
    for (const fs::path& input : plan.known_inputs()) {
      const fs::path base = BeforeWildcards(input);
      const auto first_inside = writers.lower_bound(base);
      auto other = first_inside == writers.begin() ? first_inside : std::prev(first_inside);
      for (; other != writers.end() && (other->first < base || IsWithin(other->first, base));
           ++other) {
        const auto& [output, writer] = *other;
        if (ChainOf(*writer) == ChainOf(node) || !WouldRead(input, output)) continue;
        node.place.Refuse(
            "it reads the output of {}, on line {}, without waiting for that chain; put both in "
            "one chain, or set mode = FIFO",
            writer->name, writer->place.line);
      }
    }
  }
}

// Planning its jobs is a list's rehearsal, as it has no other nodes.
void RehearseJobList(const Definition& definition) {
  Plans plans;
  plans.reserve(definition.nodes.size());
  for (const Node& node : definition.nodes) plans.emplace_back(node.job, Scope{definition});
  RequireIndependentChains(definition, plans, SeparateOutputs(definition, plans));
}

}  // namespace

fs::path DefinitionFileAt(const fs::path& path) {
  if (!fs::is_directory(path)) {
    if (IsXmlFile(path) || records::EqualIgnoringCase(path.extension().native(), ".joblist")) {
      return path;
    }
    if (!fs::exists(path)) throw Error(ErrorCode::kIo, "opening " + path.string(), ENOENT);
    ThrowUsage("{} is not a workflow.xml, a .joblist or a directory with one", path.string());
  }
  const fs::path xml = path / "workflow.xml";
  const fs::path list = path / "pipeline.joblist";
  if (fs::exists(xml) == fs::exists(list)) {
    ThrowUsage("{} has {} pipeline.joblist; name the file to run", path.string(),
               fs::exists(xml) ? "both workflow.xml and" : "neither workflow.xml nor");
  }
  return fs::exists(xml) ? xml : list;
}

Parameters ReadParameterFile(const fs::path& path) {
  return IsXmlFile(path) ? ReadConfigurationFile(path)
                         : ParseProperties(history::ReadDefinitionFile(path), path);
}

std::unique_ptr<const Definition> LoadDefinition(const fs::path& path, Parameters given) {
  auto definition = std::make_unique<Definition>(DefinitionFileAt(path), nullptr, "");
  const fs::path properties = definition->file.parent_path() / "job.properties";
  if (fs::exists(properties)) given.merge(ReadParameterFile(properties));
  AddBuiltInParameters(given);
  definition->parameters = std::move(given);

  definition->is_job_list = !IsXmlFile(definition->file);
  definition->is_job_list ? ReadJobList(*definition) : ReadOozieWorkflow(*definition);
  ApplyOwnParameters(*definition);
  CheckGraph(*definition);
  if (definition->is_job_list) {
    RehearseJobList(*definition);
  } else {
    for (const Node* node : definition->AllNodes()) Rehearse(*node);
  }
  Scope{*definition}.LogDirectory();
  return definition;
}

history::Outline OutlineOf(const Definition& definition) {
  history::Outline outline{definition.name, definition.source, definition.text};
  for (const auto& [name, parameter] : definition.parameters) {
    outline.settings[name] = parameter.text;
  }
  for (const Node* node : definition.AllNodes()) {
    outline.nodes.push_back({node->name, node->type, node->successors, node->on_error});
  }
  return outline;
}

}  // namespace spillway::workflow
