// The commands that ask about the history.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "common/tool_command.h"
#include "service.h"

namespace spillway::history {

int JobsMain(int argc, char** argv);
int StatusMain(int argc, char** argv);
int LogsMain(int argc, char** argv);
int WaitMain(int argc, char** argv);
int KillMain(int argc, char** argv);

tools::ToolFlag JsonFlag(bool& as_json);
// Throws Error(kUsage) unless there is just one operand.
Id FindOnly(Service& service, const Words& operands);

// As `spillway status --json` does.
void PrintStatusJson(Service& service, const Status& status);
// As `spillway logs` does. An attempt of 0 leaves the choice to it.
void PrintLogs(Service& service, Id id, int chosen_attempt, bool follows);
// Throws Error if it is too large to hold.
std::string WholeLog(Service& service, Id id, int attempt, Log log);

// Returns the entries, in that order, once all have ended or the time is up.
std::vector<Entry> AwaitAll(Service& service, const std::vector<Id>& ids,
                            Instant deadline = std::numeric_limits<Instant>::max());

// Says what has not succeeded, and returns the exit code.
int ReportOutcomes(std::string_view program, const std::vector<Entry>& entries);

}  // namespace spillway::history
