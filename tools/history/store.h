#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "database.h"
#include "entry.h"
#include "home.h"
#include "service.h"

namespace spillway::history {

// How an attempt ended.
struct Ending {
  State state = State::kFailed;  // PREP puts it back in its queue.
  std::string message = {};
  int exit_code = -1;
  std::optional<detail::JobNews> news = {};
};

// The history on disk. Any processes may have it open at once; use each from one thread at a time.
// A change of state names the state that it expects, so of two that race, one wins.
class Store {
 public:
  using Visibility = std::function<bool(const Entry&)>;

  explicit Store(Home home);

  const Home& home() const { return home_; }
  Database& database() { return database_; }

  // These throw Error if there is no such entry.
  Entry Get(Id id);
  Details DetailsOf(Id id);
  Surroundings SurroundingsOf(Id id);

  std::vector<Entry> List(const Filter& filter, const Visibility& is_visible = {});
  std::vector<Node> NodesOf(Id workflow);
  // What a submission with this token made, or 0.
  Id FindToken(const std::string& token);

  // A new entry in PREP, or with `again`, the next attempt of that one, which must have ended.
  Id Add(const Submission& submission, Id again = 0);
  Id AddStep(Id workflow, Node node, Submission submission);
  // From PREP to RUNNING, unless it was killed or that attempt has begun already.
  bool Begin(Id id, int attempt);
  // Does nothing if that attempt has ended already. A workflow's waiting steps end with it.
  void End(Id id, int attempt, const Ending& ending);
  // Each says whether the entry was in the state to which it applies.
  bool EndWaiting(Id id, State state, const std::string& message);
  bool Release(Id id);
  bool Change(Id id, State from, State to);

  void Describe(Id workflow, const Outline& outline);
  void Record(Id workflow, const Node& node);
  // Throws Error(kUsage) unless each of those has completed.
  void ResetNodesExcept(Id workflow, const Words& kept);

  // Forgets what ended before then, with its steps and logs; what a server ran only if asked to.
  void Expire(Instant before, bool with_servers);

 private:
  Database::Json Row(const char* table, Id id);
  void ForgetEnvironment(Id job);
  void AddUpSteps(Id workflow);

  Home home_;
  Database database_;
};

}  // namespace spillway::history
