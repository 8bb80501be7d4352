// One attempt of an action. Whatever goes wrong throws a std::exception that says what.
#pragma once

#include "definition.h"
#include "run_record.h"

namespace spillway::workflow {

// `record` is the node's as the attempt begins. These save it.
history::Id StartJob(const Node& node, NodeRecord record, int width, RunRecord& run);
void ChangeFiles(const Node& node, NodeRecord record, RunRecord& run);
void PassParameters(const Node& node, NodeRecord record, RunRecord& run);

// After a job has succeeded: publishes its output, and returns the node's data.
history::Properties CollectResults(const Node& node, const history::Entry& job, bool may_be_done,
                                   RunRecord& run);
// After it has not.
void DiscardResults(const Node& node, RunRecord& run);

}  // namespace spillway::workflow
