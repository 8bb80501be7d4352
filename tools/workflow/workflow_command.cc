#include "workflow_command.h"

#include "common/command_menu.h"

namespace spillway::workflow {

int WorkflowMain(int argc, char** argv) {
  return tools::Dispatch("spillway workflow", {}, argc, argv);
}

}  // namespace spillway::workflow
