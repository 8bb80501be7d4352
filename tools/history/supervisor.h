// The one way of running a job. Each attempt has a supervisor: a process in a session of its own,
// which records the start, runs the job as its user in a process group, kills whatever that leaves
// behind, and records the end. So a job needs nothing more of whoever launched it.
#pragma once

#include <cstdint>
#include <filesystem>

#include "job_folder.h"
#include "store.h"

namespace spillway::history {

// Tells a workflow that the server started which entry it is.
inline constexpr const char* kWorkflowVariable = "SPILLWAY_WORKFLOW";

struct Launch {
  Grant grant = {};
  std::filesystem::path cgroup_parent = {};
  bool wants_report = false;
};

// Starts the supervisor of the next attempt of an entry in PREP, or else records why it could not.
// From then on, this process ignores SIGCHLD.
void StartAttempt(Store& store, const Entry& entry, const Launch& launch);

// Call once nothing answers in an attempt's folder. If it left no end on record, it has failed.
void SettleAttempt(Store& store, Id id, int attempt);

// What a command's own --memory flag says, or 0.
std::uint64_t MemoryAskedBy(const Words& command);

// The supervisor itself.
inline constexpr const char* kSuperviseCommand = "supervise";
int SuperviseMain(int argc, char** argv);

}  // namespace spillway::history
