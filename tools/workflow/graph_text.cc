#include "graph_text.h"

#include "common/rows_text.h"
#include "printable.h"

namespace spillway::workflow {
namespace {

// For between the quotes of a label, where Graphviz also reads backslashes and entities.
std::string DotText(const std::string& text) {
  std::string escaped;
  for (const char letter : detail::Printable(text)) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter;
    if (letter == '&') escaped += "amp;";
  }
  return escaped;
}

std::string_view ShapeOf(const Node& node) {
  if (node.is_action()) return "box";
  if (node.kind == Node::Kind::kDecision) return "diamond";
  return node.kind == Node::Kind::kKill ? "octagon" : "ellipse";
}

}  // namespace

std::string GraphTable(const Definition& definition) {
  tools::TextTable table{{{"node"}, {"type"}, {"next"}, {"on error"}}};
  for (const Node* node : definition.AllNodes()) {
    std::string next;
    for (const std::string& successor : node->successors) {
      if (!next.empty()) next += node->kind == Node::Kind::kFork ? " and " : " or ";
      next += successor;
    }
    table.rows.push_back({node->name, node->type, next, node->on_error});
  }
  return tools::RowsText(table);
}

std::string GraphDot(const Definition& definition) {
  std::string dot = fmt::format("digraph \"{}\" {{\n", DotText(definition.name));
  for (const Node* node : definition.AllNodes()) {
    const std::string name = DotText(node->name);
    const auto add_edge = [&](const std::string& target, std::string_view style) {
      dot += fmt::format("  \"{}\" -> \"{}\"{};\n", name, DotText(target), style);
    };
    dot += fmt::format("  \"{0}\" [shape={1}, label=\"{0}\\n{2}\"];\n", name, ShapeOf(*node),
                       DotText(node->type));
    for (const std::string& successor : node->successors) add_edge(successor, "");
    if (!node->on_error.empty()) add_edge(node->on_error, " [color=red, style=dashed]");
    if (node->sub_workflow) add_edge(node->sub_workflow->chains.front(), " [style=dotted]");
  }
  return dot + "}\n";
}

}  // namespace spillway::workflow
