#include "display.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "entry_json.h"
#include "printable.h"
#include "program/page/figures.h"

namespace spillway::history {
namespace {

using detail::NameOf;

double SecondsBetween(Instant started, Instant ended) {
  return static_cast<double>((ended != 0 ? ended : Now()) - started) / kNanosPerSecond;
}

std::string NumberUnlessZero(std::int64_t number) {
  return number != 0 ? std::to_string(number) : "";
}

std::string SizeUnlessZero(std::uint64_t bytes) {
  return bytes != 0 ? detail::PrintableSize(bytes) : "";
}

void WriteTimes(Json& record) {
  const auto started = record.at("started").get<Instant>();
  record["seconds"] = started != 0 ? Json(SecondsBetween(started, record.at("ended"))) : Json();
  for (const char* field : {"submitted", "started", "ended"}) {
    if (record.contains(field)) record[field] = TimeJson(record[field]);
  }
}

void NullIf(Json& field, std::int64_t none) {
  if (field == none) field = nullptr;
}

}  // namespace

NodeState ShownState(const Node& node, const Entry& workflow) {
  const bool is_live = node.state == NodeState::kRunning || node.state == NodeState::kRetrying;
  return is_live && HasEnded(workflow.state) ? NodeState::kKilled : node.state;
}

Json TimeJson(Instant time) {
  static const TimeZone utc;
  return time != 0 ? Json(IsoText(utc, time - time % 1'000'000)) : Json();
}

std::string IsoText(const TimeZone& zone, Instant time) {
  ByteBuffer text;
  zone.AppendText(text, time);
  return std::string(text.view());
}

std::string TimeText(Instant time) {
  static const TimeZone local("local");
  return time != 0 ? IsoText(local, time - time % kNanosPerSecond) : "";
}

std::string RunTimeText(Instant started, Instant ended) {
  return started != 0 ? detail::page::Duration(std::max(SecondsBetween(started, ended), 0.0)) : "";
}

std::string CommandText(const Words& command) {
  Words quoted(command.size());
  std::ranges::transform(command, quoted.begin(), detail::ShellWord);
  return fmt::format("{}", fmt::join(quoted, " "));
}

std::string OutcomeText(const Entry& entry) {
  return fmt::format("{} {} ({}) {}{}{}", NameOf(entry.kind), entry.id, entry.name,
                     NameOf(entry.state), entry.message.empty() ? "" : ": ", entry.message);
}

tools::TextTable EntriesTable(const std::vector<Entry>& entries) {
  tools::TextTable table{{{"id", true},
                          {"name"},
                          {"kind"},
                          {"state"},
                          {"user"},
                          {"queue"},
                          {"submitted"},
                          {"time", true},
                          {"input", true}}};
  for (const Entry& entry : entries) {
    table.rows.push_back({std::to_string(entry.id), entry.name,
                          entry.parent != 0 ? fmt::format("step of {}", entry.parent)
                                            : std::string(NameOf(entry.kind)),
                          std::string(NameOf(entry.state)), entry.user, entry.queue,
                          TimeText(entry.submitted), RunTimeText(entry.started, entry.ended),
                          SizeUnlessZero(entry.input_bytes)});
  }
  return table;
}

tools::TextTable NodesTable(const Status& workflow, const std::vector<Status>& steps) {
  tools::TextTable table{
      {{"node"}, {"type"}, {"state"}, {"job", true}, {"retries", true}, {"time", true}, {"note"}}};
  for (const Node& node : workflow.nodes) {
    const auto step =
        std::ranges::find(steps, node.job, [](const Status& s) { return s.entry.id; });
    const Instant ended = node.ended != 0 ? node.ended : workflow.entry.ended;
    table.rows.push_back({node.name, node.type,
                          std::string(NameOf(ShownState(node, workflow.entry))),
                          NumberUnlessZero(node.job), NumberUnlessZero(node.retries),
                          RunTimeText(node.started, ended),
                          step != steps.end() ? ActivityText(*step) : node.error_message});
  }
  return table;
}

tools::TextTable CountersTable(const Status& status) {
  tools::TextTable counters{{{"counter"}, {"value", true}}};
  for (const auto& [name, value] :
       HasEnded(status.entry.state) ? status.details.counters : status.news.figures.counters) {
    if (value != 0) counters.rows.push_back({name, detail::page::Count(value)});
  }
  return counters;
}

std::string ActivityText(const Status& status) {
  return status.waits_for.empty() ? status.news.progress : "waiting: " + status.waits_for;
}

std::vector<std::pair<std::string, std::string>> StatusFacts(const Status& status) {
  const Entry& entry = status.entry;
  const Progress& figures = status.news.figures;
  const bool runs = status.allowance.memory_bytes != 0;
  std::vector<std::pair<std::string, std::string>> facts = {
      {std::string(NameOf(entry.kind)), std::to_string(entry.id)},
      {"name", entry.name},
      {"step of", NumberUnlessZero(entry.parent)},
      {"state", std::string(NameOf(entry.state))},
      {"waiting", status.waits_for},
      {"reason", entry.message},
      {"progress", status.news.progress},
      {"tasks", status.news.progress.empty()
                    ? ""
                    : fmt::format("{} running, {} finished, {} failed", figures.running_tasks,
                                  figures.finished_tasks, figures.failed_tasks)},
      {"cores", runs ? std::to_string(status.allowance.cores) : ""},
      {"memory", SizeUnlessZero(status.allowance.memory_bytes)},
      {"user", entry.user},
      {"queue", entry.queue},
      {"viewers", entry.view_acl},
      {"killers", entry.kill_acl},
      {"command", CommandText(entry.command)},
      {"directory", entry.directory},
      {"attempts", NumberUnlessZero(entry.attempts)},
      {"submitted", TimeText(entry.submitted)},
      {"started", TimeText(entry.started)},
      {"ended", TimeText(entry.ended)},
      {"time", RunTimeText(entry.started, entry.ended)},
      {"input", SizeUnlessZero(entry.input_bytes)}};
  std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
  return facts;
}

Json EntryJson(const Entry& entry) {
  Json json = entry;
  WriteTimes(json);
  NullIf(json["parent"], 0);
  NullIf(json["exit_code"], -1);
  return json;
}

Json StatusJson(const Status& status) {
  Json json = EntryJson(status.entry);
  json.update(status.details);
  json["waits_for"] = status.waits_for;
  json["nodes"] = Json::array();
  for (const Node& node : status.nodes) {
    Json& shown = json["nodes"].emplace_back(node);
    shown["state"] = ShownState(node, status.entry);
    WriteTimes(shown);
    NullIf(shown["job"], 0);
  }
  json["live"] = nullptr;
  if (status.allowance.memory_bytes == 0) return json;
  const Progress& figures = status.news.figures;
  json["counters"] = figures.counters;
  json["live"] = {
      {"cores", status.allowance.cores},        {"memory_bytes", status.allowance.memory_bytes},
      {"workers", status.news.workers},         {"progress", status.news.progress},
      {"done_bytes", figures.done_bytes},       {"total_bytes", figures.total_bytes},
      {"running_tasks", figures.running_tasks}, {"finished_tasks", figures.finished_tasks},
      {"failed_tasks", figures.failed_tasks}};
  return json;
}

std::vector<Status> LiveSteps(Service& service, const Status& workflow) {
  std::vector<Status> steps;
  for (const Node& node : workflow.nodes) {
    if (node.state != NodeState::kRunning || node.job == 0) continue;
    Status step = service.Inspect(node.job);
    if (!HasEnded(step.entry.state)) steps.push_back(std::move(step));
  }
  return steps;
}

}  // namespace spillway::history
