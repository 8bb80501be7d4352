// The spillway-manager program, to which spillway hands the commands that use the history.
#include <array>
#include <csignal>

#include "common/command_menu.h"
#include "history/commands.h"
#include "history/supervisor.h"
#include "server/client/client_commands.h"
#include "workflow/workflow_command.h"

int main(int argc, char** argv) {
  namespace history = spillway::history;
  // A job may end just as it is sent an order. Writes to standard output still end us by SIGPIPE.
  (void)std::signal(SIGPIPE, SIG_IGN);
  constexpr auto kCommands = std::to_array<spillway::jobs::BundledJob>({
      {"workflow", "", spillway::workflow::WorkflowMain},
      {"jobs", "", history::JobsMain},
      {"status", "", history::StatusMain},
      {"logs", "", history::LogsMain},
      {"wait", "", history::WaitMain},
      {"kill", "", history::KillMain},
      {history::kSuperviseCommand, "", history::SuperviseMain},
#ifdef SPILLWAY_HAS_SERVER
      {"submit", "", spillway::server::SubmitMain},
      {"queues", "", spillway::server::QueuesMain},
      {"token", "", spillway::server::TokenMain},
      {spillway::server::kOutlineCommand, "", spillway::server::OutlineMain},
#endif
  });
  return spillway::tools::Dispatch("spillway", kCommands, argc, argv);
}
