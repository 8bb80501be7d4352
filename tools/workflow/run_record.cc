#include "run_record.h"

#include <utility>

namespace spillway::workflow {

RunRecord::RunRecord(history::Service& service, history::Id workflow) : service_(service) {
  const history::Status status = service.Inspect(workflow);
  entry_ = status.entry;
  for (const NodeRecord& node : status.nodes) nodes_[node.name] = node;
}

void RunRecord::Save(const NodeRecord& node) {
  service_.Record(entry_.id, node);
  Keep(node);
}

history::Id RunRecord::SaveAndStart(NodeRecord node, const history::Submission& submission) {
  node.job = service_.StartStep(entry_.id, node, submission);
  Keep(node);
  return node.job;
}

void RunRecord::Keep(const NodeRecord& node) {
  if (std::exchange(nodes_.at(node.name), node).state != node.state) on_change(node);
}

}  // namespace spillway::workflow
