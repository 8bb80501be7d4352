#pragma once

#include "definition.h"

namespace spillway::workflow {

// Applies NAME.ini beside NAME.joblist, or else pipeline.ini, if there is one. Returns the retries
// of every job. Throws Error(kUsage).
Retries ReadPipelineSettings(Definition& definition);

}  // namespace spillway::workflow
