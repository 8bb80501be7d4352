#pragma once

#include "definition.h"

namespace spillway::workflow {

// Fills the definition from its text, which is a job list, and from the INI file beside that.
// Throws Error(kUsage).
void ReadJobList(Definition& definition);

}  // namespace spillway::workflow
