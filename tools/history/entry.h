// What the history knows of a job or a workflow.
#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/instant.h>

#include "program/names.h"

namespace spillway::history {

using Id = std::int64_t;  // From 1, and never used again. 0 is none.
using Properties = std::map<std::string, std::string>;
using Words = std::vector<std::string>;

enum class Kind : std::uint8_t { kJob, kWorkflow };
enum class State : std::uint8_t { kPrep, kRunning, kSuspended, kSucceeded, kFailed, kKilled };

inline bool HasEnded(State state) { return state >= State::kSucceeded; }

// A time of 0 has not come yet.
Instant Now();

// 128 bits that nobody can guess, in hexadecimal.
std::string RandomToken();

struct Entry {
  Id id = 0;
  Id parent = 0;  // The workflow whose step this is.
  Kind kind = Kind::kJob;
  std::string name = {};
  uid_t uid = 0;
  std::string user = {};
  std::string queue = {};  // Empty unless the server runs it.
  int priority = 0;
  std::string view_acl = {};
  std::string kill_acl = {};

  // The first word is a program, or "spillway" for our own.
  Words command = {};
  std::string directory = {};
  std::string source = {};  // A workflow's definition file, as an absolute path.
  int cores = 0;            // As asked for; 0 is a share that may change.
  std::uint64_t memory_bytes = 0;

  State state = State::kPrep;
  bool is_held = false;  // It stays in PREP until it is told to start.
  int attempts = 0;      // How often it has started.
  Instant submitted = 0;
  Instant started = 0;
  Instant ended = 0;
  int exit_code = -1;        // Unless it exited.
  std::string message = {};  // Why it did not succeed.
  std::uint64_t input_bytes = 0;
};

// Also for one that the caller may not see.
[[noreturn]] void ThrowNoSuchEntry(std::string_view id_or_name);

// The larger facts, which a listing leaves out.
struct Details {
  std::string definition = {};  // The text of a workflow's.
  Properties settings = {};     // What a job ran with, or a workflow's parameters.
  std::map<std::string, std::int64_t, std::less<>> counters = {};
};

// What a process inherits from its submitter. It may hold secrets, so nothing shows it.
struct Surroundings {
  Words environment = {};
  mode_t umask = 022;

  static Surroundings OfThisProcess();
};

enum class NodeState : std::uint8_t { kPrep, kRunning, kRetrying, kOk, kError, kKilled, kFailed };

// A place in a workflow's graph, and what has happened there.
struct Node {
  std::string name = {};
  std::string type = {};
  Words successors = {};
  std::string on_error = {};  // The successor after an error, if there is one.

  NodeState state = NodeState::kPrep;
  std::string transition = {};  // The successor that was taken.
  std::string error_code = {};
  std::string error_message = {};
  int retries = 0;
  Id job = 0;
  Properties data = {};  // Such as captured output.
  Instant started = 0;
  Instant ended = 0;
};

}  // namespace spillway::history

namespace spillway::detail {

template <>
inline constexpr auto kNames<history::Kind> = std::to_array<std::string_view>({"job", "workflow"});
template <>
inline constexpr auto kNames<history::State> = std::to_array<std::string_view>(
    {"PREP", "RUNNING", "SUSPENDED", "SUCCEEDED", "FAILED", "KILLED"});
// As Oozie calls them.
template <>
inline constexpr auto kNames<history::NodeState> = std::to_array<std::string_view>(
    {"PREP", "RUNNING", "USER_RETRY", "OK", "ERROR", "KILLED", "FAILED"});

}  // namespace spillway::detail
