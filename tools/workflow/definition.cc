#include "definition.h"

#include <utility>

namespace spillway::workflow {

int RetryCountOf(const detail::FlagValue& value) {
  constexpr int kMaxRetries = 100;
  const int count = value.Whole(0);
  if (count > kMaxRetries) ThrowUsage("a step is retried at most {} times", kMaxRetries);
  return count;
}

Words Node::Targets() const {
  Words targets = successors;
  if (!on_error.empty()) targets.push_back(on_error);
  return targets;
}

std::filesystem::path SourcePathOf(const std::filesystem::path& file) {
  return canonical(absolute(file).parent_path()) / file.filename();
}

Definition::Definition(const std::filesystem::path& path, const Definition* calling,
                       std::string node_prefix)
    : file(path),
      text(history::ReadDefinitionFile(path)),
      caller(calling),
      prefix(std::move(node_prefix)) {
  // After the reading, which has the better message for a missing file.
  source = SourcePathOf(path);
}

void Definition::Add(Node node) {
  if (nodes.size() == kMaxNodes) node.place.Refuse("a workflow has at most {} nodes", kMaxNodes);
  const auto [known, is_new] = positions.emplace(prefix + node.name, nodes.size());
  if (!is_new) {
    node.place.Refuse("{} is already on line {}", node.name, nodes[known->second].place.line);
  }
  node.owner = this;
  node.name = known->first;
  for (std::string& successor : node.successors) successor.insert(0, prefix);
  if (!node.on_error.empty()) node.on_error.insert(0, prefix);
  nodes.push_back(std::move(node));
}

const Node* Definition::Find(const std::string& node_name) const {
  const auto found = positions.find(node_name.substr(0, node_name.find('/', prefix.size())));
  if (found == positions.end()) return nullptr;
  const Node& node = nodes[found->second];
  if (node.name == node_name) return &node;
  return node.sub_workflow ? node.sub_workflow->Find(node_name) : nullptr;
}

std::optional<ParameterOrigin> Definition::FindParameter(const std::string& parameter_name) const {
  if (passed_parameters.contains(parameter_name)) {
    return ParameterOrigin{passed_parameters.at(parameter_name), caller, this};
  }
  if (caller != nullptr && (inherits_parameters || parameter_name == kScheduledTime ||
                            parameter_name == kScheduledDate)) {
    if (auto inherited = caller->FindParameter(parameter_name)) return inherited;
  }
  const auto own = parameters.find(parameter_name);
  if (own == parameters.end()) return std::nullopt;
  return ParameterOrigin{Template::Parse(own->second.text, own->second.place), this};
}

std::vector<const Node*> Definition::AllNodes() const {
  std::vector<const Node*> all;
  for (const Node& node : nodes) {
    all.push_back(&node);
    if (!node.sub_workflow) continue;
    const std::vector<const Node*> inner = node.sub_workflow->AllNodes();
    all.append_range(inner);
  }
  return all;
}

}  // namespace spillway::workflow
