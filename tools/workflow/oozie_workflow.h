#pragma once

#include "definition.h"

namespace spillway::workflow {

// Fills the definition from its text, which is a workflow.xml, and loads its sub-workflows. The
// parameters that it has already come before its defaults. Throws Error(kUsage).
void ReadOozieWorkflow(Definition& definition);

}  // namespace spillway::workflow
