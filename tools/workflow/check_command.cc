#include "commands.h"
#include "graph_text.h"
#include "history/entry_json.h"
#include "load.h"
#include "program/command_line.h"
#include "workflow_options.h"

namespace spillway::workflow {
namespace {

std::string DefinitionJson(const Definition& definition) {
  using history::Json;
  const history::Outline outline = OutlineOf(definition);
  Json nodes = Json::array();
  for (const history::Node& node : outline.nodes) {
    nodes.push_back({{"name", node.name},
                     {"type", node.type},
                     {"successors", node.successors},
                     {"on_error", node.on_error}});
  }
  return history::JsonText(
      {{"name", outline.name},
       {"source", outline.source},
       {"start_time", definition.start_time.empty() ? Json() : Json(definition.start_time)},
       {"settings", outline.settings},
       {"nodes", nodes}});
}

}  // namespace

int CheckMain(int argc, char** argv) {
  WorkflowOptions options;
  bool as_dot = false;
  tools::ToolCommand command{
      .name = "spillway workflow check",
      .operands = "PATH",
      .description =
          "Looks for mistakes in a workflow without running anything, and lists its nodes.\n"
          "PATH is a workflow.xml, a .joblist, or a directory with one.",
      .examples =
          "spillway workflow check nightly/\n"
          "spillway workflow check --dot nightly/ | dot -Tsvg > nightly.svg",
      .flags = options.ParameterFlags()};
  command.flags.push_back(tools::SwitchFlag("--dot", "Draw the graph, for Graphviz", as_dot));
  return tools::RunToolCommand(command, argc, argv, [&](const Words& operands) {
    if (as_dot && options.as_json) ThrowUsage("give --dot or --json, not both");
    const auto definition = LoadDefinition(OnlyOperand(operands), options.GivenParameters());
    const auto text_of = as_dot ? GraphDot : GraphTable;
    detail::Print(options.as_json ? DefinitionJson(*definition) : text_of(*definition));
    return 0;
  });
}

}  // namespace spillway::workflow
