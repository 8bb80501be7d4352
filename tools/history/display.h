// Entries as people and their programs read them.
#pragma once

#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "common/rows_text.h"
#include "service.h"

namespace spillway::history {

std::string IsoText(const TimeZone& zone, Instant time);

// The engine had no chance to say what became of a node if it died.
NodeState ShownState(const Node& node, const Entry& workflow);

// In UTC, to the millisecond, and null if it has not come.
nlohmann::json TimeJson(Instant time);
// To the second, in the local zone. Empty for a time that has not come.
std::string TimeText(Instant time);
// How long it has run, or ran. Empty if it has not started.
std::string RunTimeText(Instant started, Instant ended);
std::string CommandText(const Words& command);
// Like "workflow 12 (nightly) FAILED: why".
std::string OutcomeText(const Entry& entry);

tools::TextTable EntriesTable(const std::vector<Entry>& entries);
// `steps` has the status of each of a workflow's jobs that has not ended.
tools::TextTable NodesTable(const Status& workflow, const std::vector<Status>& steps);
tools::TextTable CountersTable(const Status& status);
// Each line's label and text.
std::vector<std::pair<std::string, std::string>> StatusFacts(const Status& status);
// Like "map  1.5 GiB of 6.0 GiB (25%)", or why it waits, or nothing.
std::string ActivityText(const Status& status);

// What --json prints; docs/workflows.md lists the fields.
nlohmann::json EntryJson(const Entry& entry);
nlohmann::json StatusJson(const Status& status);

// For `steps` above.
std::vector<Status> LiveSteps(Service& service, const Status& workflow);

}  // namespace spillway::history
