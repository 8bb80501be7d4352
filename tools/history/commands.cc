#include "commands.h"

#include <algorithm>
#include <iterator>
#include <string>

#include <fmt/format.h>

#include "common/tool_command.h"
#include "display.h"
#include "entry_json.h"
#include "printable.h"
#include "program/command_line.h"
#include "program/exit_code.h"
#include "records/record_flags.h"

namespace spillway::history {
namespace {

using detail::FlagValue;
using detail::Print;
using tools::SwitchFlag;
using tools::ToolFlag;

ToolFlag ChoicesFlag(std::string_view names, std::string_view help, Words& choices) {
  return {{"Options", names, "LIST", help}, [&choices](std::string_view list) {
            std::ranges::move(jobs::SplitList(list), std::back_inserter(choices));
          }};
}

void PrintJsonOf(const std::vector<Entry>& entries, bool as_list) {
  Json list = Json::array();
  std::ranges::transform(entries, std::back_inserter(list), EntryJson);
  Print(JsonText(as_list ? list : list.front()));
}

std::vector<Id> FindAll(Service& service, const Words& operands) {
  if (operands.empty()) jobs::ThrowUsage("give an id or a name; 'spillway jobs' lists them");
  std::vector<Id> ids;
  for (const std::string& operand : operands) ids.push_back(service.Find(operand));
  return ids;
}

std::string StatusText(Service& service, const Status& status) {
  std::string text;
  for (const auto& [label, fact] : StatusFacts(status)) {
    text += fmt::format("{:<11}{}\n", label, detail::Printable(fact));
  }
  if (!status.nodes.empty()) {
    text += '\n' + tools::RowsText(NodesTable(status, LiveSteps(service, status)));
  }
  const tools::TextTable counters = CountersTable(status);
  return counters.rows.empty() ? text : text + '\n' + tools::RowsText(counters);
}

}  // namespace

std::vector<Entry> AwaitAll(Service& service, const std::vector<Id>& ids, Instant deadline) {
  std::vector<Entry> entries;
  for (const Id id : ids) {
    std::vector<Entry> ended;
    do {
      const Instant left = std::clamp<Instant>(deadline - Now(), 0, kNanosPerSecond);
      ended = service.Await({id}, static_cast<int>(left / 1'000'000));
    } while (ended.empty() && Now() < deadline);
    entries.push_back(ended.empty() ? service.Inspect(id).entry : ended.front());
  }
  return entries;
}

void PrintStatusJson(Service& service, const Status& status) {
  Json json = StatusJson(status);
  for (const Status& step : LiveSteps(service, status)) {
    for (Json& node : json["nodes"]) {
      if (node["job"] == step.entry.id) node["live"] = StatusJson(step)["live"];
    }
  }
  Print(JsonText(json));
}

int ReportOutcomes(std::string_view program, const std::vector<Entry>& entries) {
  int exit_code = 0;
  for (const Entry& entry : entries) {
    if (entry.state == State::kSucceeded) continue;
    detail::Say(program,
                (HasEnded(entry.state) ? "" : "the time is up, with ") + OutcomeText(entry));
    exit_code = 1;
  }
  return exit_code;
}

int JobsMain(int argc, char** argv) {
  Filter filter;
  Words states;
  bool hides_steps = false;
  bool as_json = false;
  const tools::ToolCommand command{
      .name = "spillway jobs",
      .operands = "",
      .description = "Lists the workflows and jobs on record, newest first.",
      .examples = "spillway jobs --state running,prep\nspillway jobs --name nightly --all --json",
      .flags = {
          ChoicesFlag("--state", "PREP, RUNNING, SUSPENDED, SUCCEEDED, FAILED or KILLED", states),
          ChoicesFlag("--name", "Only those with one of these names", filter.names),
          ChoicesFlag("--user", "Only those of these users", filter.users),
          ChoicesFlag("--queue", "Only those in these queues", filter.queues),
          SwitchFlag("--no-steps", "Leave out the steps of workflows", hides_steps),
          {{"Options", "-n,--limit", "N", "List this many (default 50)"},
           [&](std::string_view text) { filter.limit = FlagValue("--limit", text).Whole(0); }},
          {{"Options", "-a,--all", "", "List them all"},
           [&](std::string_view) { filter.limit = -1; }},
          JsonFlag(as_json)}};
  return tools::RunToolCommand(command, argc, argv, [&](const Words&) {
    for (const std::string& state : states) {
      filter.states.push_back(FlagValue("--state", state).Choice<State>());
    }
    if (hides_steps) filter.parents = {0};
    const std::vector<Entry> entries = OpenService(Home::FromEnvironment())->List(filter);
    as_json ? PrintJsonOf(entries, true) : Print(tools::RowsText(EntriesTable(entries)));
    return 0;
  });
}

int StatusMain(int argc, char** argv) {
  bool as_json = false;
  const tools::ToolCommand command{
      .name = "spillway status",
      .operands = "ID|NAME",
      .description =
          "Shows a job's state, progress and counters, or a workflow's nodes. A name\n"
          "stands for the newest that has it, and WORKFLOW/STEP for a step.",
      .examples = "spillway status 42\nspillway status nightly --json",
      .flags = {JsonFlag(as_json)}};
  return tools::RunToolCommand(command, argc, argv, [&](const Words& operands) {
    const auto service = OpenService(Home::FromEnvironment());
    const Status status = service->Inspect(FindOnly(*service, operands));
    as_json ? PrintStatusJson(*service, status) : Print(StatusText(*service, status));
    return 0;
  });
}

int WaitMain(int argc, char** argv) {
  Instant deadline = std::numeric_limits<Instant>::max();
  bool as_json = false;
  const tools::ToolCommand command{
      .name = "spillway wait",
      .operands = "ID|NAME...",
      .description = "Waits for jobs or workflows to end, and exits with 0 only if all succeeded.",
      .examples = "spillway wait 42 43 && echo done",
      .flags = {{{"Options", "--timeout", "DURATION", "Give up after this long, such as 90s or 2h"},
                 [&](std::string_view text) {
                   deadline = Now() + std::min(ParseDuration(text), deadline / 2);
                 }},
                JsonFlag(as_json)}};
  return tools::RunToolCommand(command, argc, argv, [&](const Words& operands) {
    const auto service = OpenService(Home::FromEnvironment());
    const std::vector<Entry> entries = AwaitAll(*service, FindAll(*service, operands), deadline);
    if (as_json) PrintJsonOf(entries, entries.size() > 1);
    return ReportOutcomes(command.name, entries);
  });
}

int KillMain(int argc, char** argv) {
  bool as_json = false;
  const tools::ToolCommand command{
      .name = "spillway kill",
      .operands = "ID|NAME...",
      .description =
          "Stops jobs or workflows, and all that they have started: with SIGTERM, and five\n"
          "seconds later with SIGKILL. It returns once they have ended.",
      .examples = "spillway kill nightly",
      .flags = {JsonFlag(as_json)}};
  return tools::RunToolCommand(command, argc, argv, [&](const Words& operands) {
    const auto service = OpenService(Home::FromEnvironment());
    const std::vector<Id> ids = FindAll(*service, operands);
    std::vector<Entry> entries;
    // One that was giving up its memory just then is back in its queue, and needs another.
    do {
      for (const Id id : ids) service->Kill(id);
      entries = AwaitAll(*service, ids, Now() + kNanosPerSecond);
    } while (!std::ranges::all_of(entries, HasEnded, &Entry::state));
    for (const Entry& entry : entries) {
      if (entry.state != State::kKilled)
        detail::Say(command.name, "too late: " + OutcomeText(entry));
    }
    if (as_json) PrintJsonOf(entries, entries.size() > 1);
    return 0;
  });
}

ToolFlag JsonFlag(bool& as_json) { return SwitchFlag("--json", "Print JSON", as_json); }

Id FindOnly(Service& service, const Words& operands) {
  if (operands.size() > 1) jobs::ThrowUsage("give just one id or name");
  return FindAll(service, operands).front();
}

}  // namespace spillway::history
