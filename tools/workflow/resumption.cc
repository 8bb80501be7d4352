#include "resumption.h"

#include <algorithm>
#include <set>
#include <vector>

namespace spillway::workflow {
namespace {

bool HasGivenUp(const Definition& definition, const RunRecord& run) {
  return std::ranges::any_of(definition.nodes, [&](const Node& node) {
    const NodeState state = run[node.name].state;
    return state == NodeState::kFailed ||
           (node.kind == Node::Kind::kKill && state == NodeState::kOk);
  });
}

// The definition may have changed since.
bool StillLeadsOn(const Node& node, const std::string& transition) {
  return std::ranges::contains(node.Targets(), transition) &&
         node.owner->Find(transition)->may_reach_end;
}

void Forget(const Node& node, RunRecord& run) {
  const NodeRecord& old = run[node.name];
  NodeRecord fresh{old.name, old.type, old.successors, old.on_error};
  // It goes on from the operation at which it stopped.
  if (node.kind == Node::Kind::kFiles) fresh.data = old.data;
  run.Save(fresh);
}

}  // namespace

void ForgetFailures(const Definition& definition, RunRecord& run) {
  const bool has_given_up = HasGivenUp(definition, run);
  std::set<std::string> after_error;
  std::vector<const Node*> forgotten;
  std::vector<const Node*> verdicts;
  for (const std::size_t position : definition.order) {
    const Node& node = definition.nodes[position];
    const NodeRecord& record = run[node.name];
    const bool is_ok = record.state == NodeState::kOk;
    const bool is_retried_error = record.state == NodeState::kError &&
                                  (has_given_up || !StillLeadsOn(node, record.transition));
    if (is_retried_error || after_error.contains(node.name)) {
      for (const std::string& target : node.Targets()) after_error.insert(target);
    }
    const bool is_stale_decision =
        node.kind == Node::Kind::kDecision && is_ok &&
        (after_error.contains(node.name) || !StillLeadsOn(node, record.transition));
    if (node.sub_workflow && !is_ok && (is_retried_error || record.state != NodeState::kError)) {
      ForgetFailures(*node.sub_workflow, run);
    }
    if (record.state == NodeState::kFailed || (is_ok && node.kind == Node::Kind::kKill)) {
      verdicts.push_back(&node);
    } else if (is_retried_error || is_stale_decision || record.state == NodeState::kKilled) {
      forgotten.push_back(&node);
    }
  }
  // Effects go before their causes, so that a crash in between changes nothing.
  std::ranges::reverse(forgotten);
  forgotten.append_range(verdicts);
  for (const Node* node : forgotten) Forget(*node, run);
}

}  // namespace spillway::workflow
