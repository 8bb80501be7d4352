#pragma once

#include <functional>
#include <string>

#include "definition.h"
#include "run_record.h"

namespace spillway::workflow {

struct Verdict {
  history::State state = history::State::kSucceeded;
  std::string message = {};
};

// Runs what the record does not show as done, until the workflow is over and none of its jobs
// runs. It calls `is_asked_to_stop` at least ten times a second while it waits. The caller
// concludes the workflow. Throws Error if the history fails.
Verdict RunToEnd(const Definition& definition, RunRecord& run,
                 const std::function<bool()>& is_asked_to_stop);

}  // namespace spillway::workflow
