#pragma once

#include "history/service.h"

namespace spillway::workflow {

int WorkflowMain(int argc, char** argv);

// Loads and checks what `spillway workflow run` would run with these arguments. Throws Error.
history::Outline OutlineOf(const history::Words& arguments);
// The same for Oozie's properties, which say where the application is.
history::Outline OutlineOfApplication(const history::Properties& properties);

struct Resumption {
  history::Id id = 0;
  bool has_work_left = false;
  history::Properties settings = {};
};

// What `spillway workflow resume` would go on with.
Resumption ResumptionOf(history::Service& service, const history::Words& arguments);

}  // namespace spillway::workflow
