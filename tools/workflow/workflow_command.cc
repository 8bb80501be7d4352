#include "workflow_command.h"

#include <array>

#include "commands.h"
#include "common/command_menu.h"

namespace spillway::workflow {

int WorkflowMain(int argc, char** argv) {
  constexpr auto kCommands = std::to_array<jobs::BundledJob>({
      {"check", "Find the mistakes in a workflow, or draw it", CheckMain},
      {"run", "Run a workflow.xml or a .joblist", RunMain},
      {"resume", "Go on with one that failed or was killed", ResumeMain},
  });
  return tools::Dispatch("spillway workflow", kCommands, argc, argv);
}

}  // namespace spillway::workflow
