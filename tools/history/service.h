// All that can be asked of the history. It answers in this process, or through the server.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "entry.h"
#include "home.h"
#include "program/job_channel.h"

namespace spillway::history {

// An entry must match one item of each list that is not empty.
struct Filter {
  std::vector<Id> ids = {};
  std::vector<State> states = {};
  std::vector<Kind> kinds = {};
  std::vector<Id> parents = {};
  Words names = {};
  Words users = {};
  Words queues = {};
  Words sources = {};
  std::int64_t offset = 0;
  std::int64_t limit = 50;  // Negative for none.
};

struct Status {
  Entry entry = {};
  Details details = {};
  std::vector<Node> nodes = {};  // A workflow's.
  std::string waits_for = {};    // Why the server has not started it.
  // While a job runs.
  detail::Allowance allowance = {};
  detail::JobNews news = {};
};

struct Submission {
  // Its kind, name, command and what else a submitter chooses.
  Entry entry = {};
  Properties settings = {};
  Surroundings surroundings = {};
  // A request that is repeated with the same token takes effect once.
  std::string token = RandomToken();
  // For a step: how many of the workflow's steps may run at once, to divide memory among them.
  int width = 1;
};

// What a workflow's engine has read from its definition.
struct Outline {
  std::string name = {};
  std::string source = {};
  std::string definition = {};
  Properties settings = {};
  std::vector<Node> nodes = {};
};

// Failures throw Error. Every change is on disk when its call returns.
class Service {
 public:
  virtual ~Service() = default;

  // Newest first.
  virtual std::vector<Entry> List(const Filter& filter) = 0;
  // By id, or else the newest with that name, the user's own before others', or else a step as
  // WORKFLOW/STEP.
  virtual Id Find(const std::string& id_or_name) = 0;
  virtual Status Inspect(Id id) = 0;
  // Up to a MiB from `offset`; nothing at the end.
  virtual std::string ReadLog(Id id, int attempt, Log log, std::uint64_t offset) = 0;
  // Returns those that have ended, as soon as there is one, or else nothing after the time.
  virtual std::vector<Entry> Await(const std::vector<Id>& ids, int milliseconds) = 0;
  // Returns at once. A job gets SIGTERM, and SIGKILL five seconds later.
  virtual void Kill(Id id) = 0;

  // The rest is for a workflow's engine.

  // Nodes that are already on record keep what has happened there, and those that the outline lacks
  // are dropped.
  virtual void Describe(Id workflow, const Outline& outline) = 0;
  // This does not return while the workflow is suspended, and nor does StartStep.
  virtual void Record(Id workflow, const Node& node) = 0;
  // In one transaction: makes the node's job, or else another attempt of it, and records the node
  // with that job's id. The job starts when there is room, and is killed if the workflow dies.
  virtual Id StartStep(Id workflow, const Node& node, const Submission& submission) = 0;
  virtual void Conclude(Id workflow, State state, const std::string& message) = 0;
};

// The server if one is running in the home, and otherwise the history itself.
std::unique_ptr<Service> OpenService(const Home& home);

}  // namespace spillway::history
