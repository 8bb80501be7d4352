// The pages for a browser. They show what the commands do, and change nothing.
#include <algorithm>
#include <array>
#include <sstream>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "graph_drawing.h"
#include "history/commands.h"
#include "history/display.h"
#include "printable.h"
#include "program/page/figures.h"
#include "program/page/page.h"
#include "routes.h"

namespace spillway::server {
namespace {

namespace page = detail::page;
using history::Entry;
using history::Log;
using history::State;
using page::Element;
using page::Markup;

constexpr const char* kHtml = "text/html; charset=utf-8";
constexpr std::int64_t kRowsPerPage = 50;
constexpr std::size_t kShownLogBytes = 8 << 10;

Markup Link(const std::string& address, std::string_view text) {
  return Element("a", {{"href", address}, {"style", "color: var(--accent)"}}, text);
}

// Nothing without rows. The cells of `id_column` are numbers, which lead to their entries.
Markup DrawTable(const tools::TextTable& text, std::string_view id_column = {}) {
  if (text.rows.empty()) return {};
  std::vector<page::Table::Column> columns;
  columns.reserve(text.columns.size());
  for (const auto& [name, is_numeric] : text.columns) columns.push_back({name, is_numeric});
  page::Table table(columns);
  for (const std::vector<std::string>& row : text.rows) {
    std::vector<Markup> cells;
    for (const std::string& cell : row) {
      const bool is_id =
          !id_column.empty() && columns[cells.size()].heading == id_column && !cell.empty();
      cells.push_back(is_id ? Link("/job/" + cell, cell) : Markup(cell));
    }
    table.AddRow(cells);
  }
  return table.Draw();
}

template <class Pairs>
Markup DrawPairs(const Pairs& pairs) {
  tools::TextTable table{{{""}, {""}}};
  for (const auto& [label, text] : pairs) table.rows.push_back({label, text});
  return DrawTable(table);
}

Markup LiveJobs(Desk& desk, const std::vector<State>& states) {
  tools::TextTable table{{{"id", true},
                          {"name"},
                          {"state"},
                          {"user"},
                          {"queue"},
                          {"cores", true},
                          {"time", true},
                          {"activity"}}};
  for (const Entry& entry : desk.List({.states = states, .limit = 4 * kRowsPerPage})) {
    const history::Status status = desk.Inspect(entry.id);
    table.rows.push_back(
        {std::to_string(entry.id), entry.name, std::string(detail::NameOf(entry.state)), entry.user,
         entry.queue,
         status.allowance.memory_bytes != 0 ? std::to_string(status.allowance.cores) : "",
         history::RunTimeText(entry.started, entry.ended), history::ActivityText(status)});
  }
  return DrawTable(table, "id");
}

Markup PastJobs(Desk& desk, std::int64_t offset) {
  const std::vector<Entry> entries =
      desk.List({.states = {State::kSucceeded, State::kFailed, State::kKilled},
                 .parents = {0},
                 .offset = offset,
                 .limit = kRowsPerPage});
  Markup past = DrawTable(history::EntriesTable(entries), "id");
  if (std::ssize(entries) == kRowsPerPage)
    past += page::Paragraph(Link(fmt::format("/?skip={}", offset + kRowsPerPage), "Older"));
  return past;
}

Reply FrontPage(Desk& desk, const Request& request) {
  const auto offset = detail::FlagValue("skip", request.Parameter("skip", "0")).Whole(0);
  const Overview overview = desk.Look();
  const QueueView& all = overview.queues.front();
  const auto size = [](std::int64_t bytes) {
    return detail::PrintableSize(static_cast<std::uint64_t>(bytes));
  };
  const auto headlines = std::to_array<page::Headline>(
      {{"Cores", page::Count(all.cores), "of " + page::Count(all.max_cores)},
       {"Memory", size(all.memory_bytes), "of " + size(all.max_memory_bytes)},
       {"Running jobs", page::Count(all.running)},
       {"Waiting jobs", page::Count(all.waiting)}});
  const Markup body =
      page::Note(fmt::format("The jobs that {} may see, at {}.", desk.caller().name,
                             history::TimeText(history::Now()))) +
      page::Headlines(headlines) +
      page::Section("Queues",
                    DrawTable(QueuesTable(overview)) + page::Note(EnforcementText(overview))) +
      page::Section("Schedules", DrawTable(SchedulesTable(overview), "last")) +
      page::Section("Running", LiveJobs(desk, {State::kRunning, State::kSuspended})) +
      page::Section("Waiting", LiveJobs(desk, {State::kPrep})) +
      page::Section("History", PastJobs(desk, offset));
  return {.body = page::Page("Spillway", body), .type = kHtml, .refreshes = offset == 0};
}

Markup DrawLog(Desk& desk, const Entry& entry, Log log) {
  std::istringstream text(desk.LogTail(entry, log, kShownLogBytes));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) {
    // A tab would be shown as a control character.
    for (std::size_t at = 0; (at = line.find('\t', at)) != line.npos;)
      line.replace(at, 1, 8 - at % 8, ' ');
    lines.push_back(line);
  }
  return lines.empty() ? Markup() : page::CodeBlock(lines);
}

Reply EntryPage(Desk& desk, const history::Status& status) {
  const Entry& entry = status.entry;
  Markup links = Link("/", "All jobs");
  if (entry.parent != 0)
    links += " · " + Link(fmt::format("/job/{}", entry.parent), "Its workflow");
  if (!desk.LogTail(entry, Log::kReport, 1).empty())
    links += " · " + Link(fmt::format("/job/{}/report", entry.id), "Report");
  const Markup body =
      page::Paragraph(links) + DrawPairs(history::StatusFacts(status)) +
      page::Section("Graph", DrawGraph(status)) +
      page::Section(
          "Nodes",
          DrawTable(history::NodesTable(status, history::LiveSteps(desk, status)), "job")) +
      page::Columns(page::Section("Counters", DrawTable(history::CountersTable(status))) +
                    page::Section("Settings", DrawPairs(status.details.settings))) +
      page::Section("The end of its standard error", DrawLog(desk, entry, Log::kErr)) +
      page::Section("The end of its standard output", DrawLog(desk, entry, Log::kOut));
  return {.body = page::Page(entry.name, body), .type = kHtml, .refreshes = !HasEnded(entry.state)};
}

}  // namespace

Reply AnswerPage(Desk& desk, const Request& request) {
  constexpr std::string_view kJob = "/job/";
  constexpr std::string_view kReport = "/report";
  if (request.path == "/") return FrontPage(desk, request);
  if (!request.path.starts_with(kJob)) throw HttpFailure(404, "there is no such page");
  const std::string rest = request.path.substr(kJob.size());
  if (!rest.ends_with(kReport)) return EntryPage(desk, InspectById(desk, rest));
  const Entry entry = InspectById(desk, rest.substr(0, rest.size() - kReport.size())).entry;
  std::string report = history::WholeLog(desk, entry.id, entry.attempts, Log::kReport);
  if (report.empty()) throw HttpFailure(404, "that job has no report");
  return {std::move(report), kHtml};
}

}  // namespace spillway::server
