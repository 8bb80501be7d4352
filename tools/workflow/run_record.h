#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "history/service.h"
#include "lock_file.h"

namespace spillway::workflow {

using history::NodeState;
using NodeRecord = history::Node;

// What has happened in a running workflow, this time and before, as the history has it.
class RunRecord {
 public:
  RunRecord(history::Service& service, history::Id workflow);

  history::Service& service() const { return service_; }
  const history::Entry& entry() const { return entry_; }
  const NodeRecord& operator[](const std::string& name) const { return nodes_.at(name); }

  // Each is on disk when it returns.
  void Save(const NodeRecord& node);
  history::Id SaveAndStart(NodeRecord node, const history::Submission& submission);

  // Called when a node's state has changed.
  std::function<void(const NodeRecord&)> on_change = [](const NodeRecord&) {};
  // By the names of the nodes whose jobs are running.
  std::map<std::string, std::unique_ptr<LockFile>> output_claims;

 private:
  void Keep(const NodeRecord& node);

  history::Service& service_;
  history::Entry entry_;
  std::map<std::string, NodeRecord> nodes_;
};

}  // namespace spillway::workflow
