// The run that `resume` goes on with.
#pragma once

#include <string>

#include "definition.h"
#include "history/service.h"

namespace spillway::workflow {

// After the definition's path.
inline constexpr const char* kIsRunningAlready = " is running already; see 'spillway jobs'";

// By its id, or else the user's newest with that path or name. Throws Error unless it is a workflow
// of the user's own.
history::Status FindEarlierRun(history::Service& service, const std::string& operand);

Parameters ParametersOnRecord(const history::Status& run);

// If job.properties has been saved since the last attempt: the names for which it has another value
// than the run keeps, unless `given` sets them.
Words ChangedProperties(const history::Status& run, const Parameters& given);

}  // namespace spillway::workflow
