// What the command line says about a workflow.
#pragma once

#include <filesystem>
#include <vector>

#include "common/tool_command.h"
#include "definition.h"
#include "history/step_sharing_service.h"

namespace spillway::workflow {

struct WorkflowOptions {
  // These flags point into the options.
  std::vector<tools::ToolFlag> ParameterFlags();
  std::vector<tools::ToolFlag> RunFlags();

  // Those of -D, and under them those of the files.
  Parameters GivenParameters() const;

  Words parameter_files;
  Parameters defined;
  history::Share share;
  bool is_verbose = false;
  bool as_json = false;
};

// Throws Error(kUsage) unless there is just one.
const std::string& OnlyOperand(const Words& operands);

}  // namespace spillway::workflow
