#pragma once

#include "history/service.h"

namespace spillway::workflow {

int WorkflowMain(int argc, char** argv);

// Loads and checks what `spillway workflow run` would run with these arguments. Throws Error.
history::Outline OutlineOf(const history::Words& arguments);

}  // namespace spillway::workflow
