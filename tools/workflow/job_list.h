#pragma once

#include "definition.h"
#include "history/service.h"

namespace spillway::workflow {

// Fills the definition from its text, which is a job list, and from the INI file beside that.
// Throws Error(kUsage).
void ReadJobList(Definition& definition);

std::string ChainOf(const Node& job);

// A list's numbers may be moved about, so a resumed run cannot go by them alone. Throws
// Error(kUsage).
void RequireDoneLinesUnchanged(const Definition& definition, const history::Status& earlier);

}  // namespace spillway::workflow
