#pragma once

namespace spillway::workflow {

int WorkflowMain(int argc, char** argv);

}  // namespace spillway::workflow
