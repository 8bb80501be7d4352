#include <unistd.h>

#include <fmt/core.h>

#include "client_commands.h"
#include "history/commands.h"
#include "history/display.h"
#include "history/remote_service.h"
#include "program/command_line.h"
#include "program/exit_code.h"
#include "records/record_flags.h"
#include "server/overview.h"

namespace spillway::server {
namespace {

void PrintOverview(const Overview& overview, bool as_json) {
  if (as_json) {
    history::Json json = overview;
    for (history::Json& schedule : json["schedules"])
      schedule["next"] = history::TimeJson(schedule["next"]);
    return detail::Print(history::JsonText(json));
  }
  std::string text = tools::RowsText(QueuesTable(overview));
  if (!overview.schedules.empty()) text += '\n' + tools::RowsText(SchedulesTable(overview));
  detail::Print(fmt::format("{}\n{}\n", text, EnforcementText(overview)));
}

}  // namespace

int QueuesMain(int argc, char** argv) {
  bool reloads = false;
  bool as_json = false;
  std::string drained;
  std::string opened;
  const tools::ToolCommand command{
      .name = "spillway queues",
      .operands = "",
      .description = "Shows the server's queues and schedules, and how it enforces limits.",
      .examples = "spillway queues\nspillway queues --drain root",
      .flags = {
          tools::SwitchFlag("--reload",
                            "Read the settings again; if they are bad, the old ones stay", reloads),
          tools::TextFlag("--drain", "QUEUE",
                          "Have it refuse new jobs, and finish those that it has", drained),
          tools::TextFlag("--open", "QUEUE", "Have it take new jobs again", opened),
          history::JsonFlag(as_json)}};
  return tools::RunToolCommand(command, argc, argv, [&](const history::Words&) {
    history::RemoteService server(history::Home::FromEnvironment());
    if (reloads) server.Call("reload");
    if (!drained.empty()) server.Call("set_draining", drained, true);
    if (!opened.empty()) server.Call("set_draining", opened, false);
    PrintOverview(server.Call("look"), as_json);
    return 0;
  });
}

int TokenMain(int argc, char** argv) {
  bool revokes = false;
  const tools::ToolCommand command{
      .name = "spillway token",
      .operands = "",
      .description =
          "Prints a new token, with which an HTTP client can act as you. A browser takes it\nas "
          "the password, with any name.",
      .examples = "curl -u \":$(spillway token)\" http://127.0.0.1:11000/metrics",
      .flags = {tools::SwitchFlag("--revoke", "Instead, end all of your tokens", revokes)}};
  return tools::RunToolCommand(command, argc, argv, [&](const history::Words&) {
    history::RemoteService server(history::Home::FromEnvironment());
    if (revokes) {
      server.Call("revoke_tokens");
      return 0;
    }
    detail::Print(server.Call("issue_token").get<std::string>() + '\n');
    if (isatty(STDOUT_FILENO) != 0)
      detail::Say(command.name, "use it at " + server.Call("look").get<Overview>().http_url);
    return 0;
  });
}

}  // namespace spillway::server
