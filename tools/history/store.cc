#include "store.h"

#include <algorithm>
#include <map>
#include <system_error>
#include <utility>

#include <fmt/format.h>
#include <spillway/error.h>

#include "entry_json.h"
#include "schema.h"

namespace spillway::history {
namespace {

std::filesystem::path PreparedDatabase(const Home& home) {
  home.Prepare();
  return home.database();
}

// Inserts a row with the object's fields, or gives them to the row that has its `key`.
std::vector<Json> Put(Database& database, std::string_view table, std::string_view key,
                      const Json& row) {
  Words columns;
  for (const auto& field : row.items()) columns.push_back(field.key());
  return database.Run(fmt::format("INSERT INTO {0} ({2}) VALUES (:{3}) ON CONFLICT ({1}) DO UPDATE "
                                  "SET ({2}) = (:{3}) RETURNING rowid AS id",
                                  table, key, fmt::join(columns, ", "), fmt::join(columns, ", :")),
                      row);
}

}  // namespace

Store::Store(Home home) : home_(std::move(home)), database_(PreparedDatabase(home_), kMigrations) {}

Json Store::Row(const char* table, Id id) {
  std::vector<Json> rows = database_.Run(fmt::format("SELECT * FROM {} WHERE id = ?", table), {id});
  if (rows.empty()) ThrowNoSuchEntry(std::to_string(id));
  return std::move(rows.front());
}

Entry Store::Get(Id id) { return Row("entries", id); }
Details Store::DetailsOf(Id id) { return Row("details", id); }
Surroundings Store::SurroundingsOf(Id id) { return Row("details", id); }

std::vector<Entry> Store::List(const Filter& filter, const Visibility& is_visible) {
  std::string sql = "SELECT * FROM entries WHERE 1";
  Json values = Json::array();
  const auto require = [&](std::string_view column, const Json& choices) {
    if (choices.empty()) return;
    sql += fmt::format(" AND {} IN ({})", column, fmt::join(Words(choices.size(), "?"), ","));
    values.insert(values.end(), choices.begin(), choices.end());
  };
  require("id", filter.ids);
  // Nearly all have ended, and by the index they would all have to be sorted.
  require(std::ranges::any_of(filter.states, HasEnded) ? "+state" : "state", filter.states);
  require("kind", filter.kinds);
  require("parent", filter.parents);
  require("name", filter.names);
  require("user", filter.users);
  require("queue", filter.queues);
  require("source", filter.sources);

  std::vector<Entry> entries;
  std::int64_t skipped = 0;
  database_.Scan(sql + " ORDER BY id DESC", values, [&](const Json& row) {
    if (std::ssize(entries) == filter.limit) return false;
    Entry entry = row;
    if ((!is_visible || is_visible(entry)) && skipped++ >= filter.offset) {
      entries.push_back(std::move(entry));
    }
    return true;
  });
  return entries;
}

std::vector<Node> Store::NodesOf(Id workflow) {
  return Json(
      database_.Run("SELECT * FROM nodes WHERE workflow = ? ORDER BY position", {workflow}));
}

Id Store::FindToken(const std::string& token) {
  const auto rows = database_.Run("SELECT id FROM details WHERE token = ?", {token});
  return rows.empty() ? 0 : rows.front().at("id").get<Id>();
}

Id Store::Add(const Submission& submission, Id again) {
  Id id = 0;
  database_.Transact([&] {
    if ((id = FindToken(submission.token)) != 0) return;
    const Entry before = again != 0 ? Get(again) : Entry{.state = State::kFailed};
    if (!HasEnded(before.state)) {
      throw Error(ErrorCode::kBadInput,
                  fmt::format("{} {} has not ended", detail::NameOf(before.kind), again));
    }
    Json entry = submission.entry;
    entry.update({{"id", again},
                  {"state", State::kPrep},
                  {"attempts", before.attempts},
                  {"submitted", Now()},
                  {"started", 0},
                  {"ended", 0},
                  {"exit_code", -1},
                  {"message", ""},
                  {"input_bytes", 0}});
    if (again == 0) entry.erase("id");
    id = Put(database_, "entries", "id", entry).at(0).at("id");

    Json details = Details{.definition = again != 0 ? DetailsOf(again).definition : "",
                           .settings = submission.settings};
    details.update(submission.surroundings);
    details.update({{"id", id}, {"token", submission.token}});
    Put(database_, "details", "id", details);
  });
  return id;
}

Id Store::AddStep(Id workflow, Node node, Submission submission) {
  database_.Transact([&] {
    const Entry parent = Get(workflow);
    if (HasEnded(parent.state)) throw Error(ErrorCode::kCancelled, "the workflow has ended");
    Entry& step = submission.entry;
    step.parent = workflow;
    step.kind = Kind::kJob;
    step.name = node.name;
    step.uid = parent.uid;
    step.user = parent.user;
    step.view_acl = parent.view_acl;
    step.kill_acl = parent.kill_acl;
    // Either index would do, but a name may recur every night for years.
    const auto earlier = database_.Run("SELECT id FROM entries WHERE parent = ? AND +name = ?",
                                       {workflow, node.name});
    node.job = Add(submission, earlier.empty() ? 0 : earlier.front().at("id").get<Id>());
    Record(workflow, node);
  });
  return node.job;
}

bool Store::Begin(Id id, int attempt) {
  return !database_
              .Run(
                  "UPDATE entries SET state = 'RUNNING', attempts = ?2, started = ?3, message = '' "
                  "WHERE id = ?1 AND state = 'PREP' AND attempts = ?2 - 1 RETURNING id",
                  {id, attempt, Now()})
              .empty();
}

void Store::End(Id id, int attempt, const Ending& ending) {
  database_.Transact([&] {
    Entry entry = Get(id);
    if (entry.attempts != attempt || entry.state == State::kPrep || HasEnded(entry.state)) return;
    entry.state = ending.state;
    entry.message = ending.message;
    entry.exit_code = ending.exit_code;
    entry.ended = HasEnded(ending.state) ? Now() : 0;
    // It goes to the back of its queue.
    if (ending.state == State::kPrep) entry.submitted = Now();
    if (ending.news) {
      const auto& counters = ending.news->figures.counters;
      if (const auto read = counters.find("BYTES_READ"); read != counters.end()) {
        entry.input_bytes = static_cast<std::uint64_t>(std::max<std::int64_t>(read->second, 0));
      }
      database_.Run("UPDATE details SET settings = ?, counters = ? WHERE id = ?",
                    {ending.news->settings, counters, id});
    }
    Put(database_, "entries", "id", entry);
    if (entry.kind == Kind::kWorkflow) {
      for (const Entry& step : List({.states = {State::kPrep}, .parents = {id}, .limit = -1})) {
        EndWaiting(step.id, State::kKilled, "its workflow ended");
      }
      AddUpSteps(id);
    } else if (HasEnded(entry.state)) {
      ForgetEnvironment(id);
    }
  });
}

void Store::AddUpSteps(Id workflow) {
  Details sum;
  std::uint64_t input_bytes = 0;
  for (const Entry& step : List({.parents = {workflow}, .limit = -1})) {
    input_bytes += step.input_bytes;
    for (const auto& [name, value] : DetailsOf(step.id).counters) {
      // A job may report any number.
      __builtin_add_overflow(sum.counters[name], value, &sum.counters[name]);
    }
  }
  database_.Run("UPDATE details SET counters = ? WHERE id = ?", {sum.counters, workflow});
  database_.Run("UPDATE entries SET input_bytes = ? WHERE id = ?", {input_bytes, workflow});
}

bool Store::EndWaiting(Id id, State state, const std::string& message) {
  bool was_waiting = false;
  database_.Transact([&] {
    was_waiting = !database_
                       .Run(
                           "UPDATE entries SET state = ?, message = ?, ended = ?, is_held = 0 "
                           "WHERE id = ? AND state = 'PREP' RETURNING id",
                           {state, message, Now(), id})
                       .empty();
    if (was_waiting && Get(id).kind == Kind::kJob) ForgetEnvironment(id);
  });
  return was_waiting;
}

// It may hold secrets. A workflow keeps its own, to be run again.
void Store::ForgetEnvironment(Id job) {
  database_.Run("UPDATE details SET environment = ? WHERE id = ?", {Words(), job});
}

bool Store::Release(Id id) {
  return !database_
              .Run("UPDATE entries SET is_held = 0 WHERE id = ? AND is_held RETURNING id", {id})
              .empty();
}

bool Store::Change(Id id, State from, State to) {
  return !database_
              .Run("UPDATE entries SET state = ? WHERE id = ? AND state = ? RETURNING id",
                   {to, id, from})
              .empty();
}

void Store::Describe(Id workflow, const Outline& outline) {
  database_.Transact([&] {
    database_.Run("UPDATE entries SET name = iif(name = '', ?, name), source = ? WHERE id = ?",
                  {outline.name, outline.source, workflow});
    database_.Run("UPDATE details SET definition = ?, settings = ? WHERE id = ?",
                  {outline.definition, outline.settings, workflow});
    std::map<std::string, Node> recorded;
    for (const Node& node : NodesOf(workflow)) recorded[node.name] = node;
    database_.Run("DELETE FROM nodes WHERE workflow = ?", {workflow});
    for (const Node& described : outline.nodes) {
      Node node = recorded.try_emplace(described.name, described).first->second;
      node.type = described.type;
      node.successors = described.successors;
      node.on_error = described.on_error;
      Record(workflow, node);
    }
  });
}

void Store::Record(Id workflow, const Node& node) {
  Json row = node;
  row["workflow"] = workflow;
  Put(database_, "nodes", "workflow, name", row);
}

void Store::ResetNodesExcept(Id workflow, const Words& kept) {
  const std::vector<Node> nodes = NodesOf(workflow);
  for (const std::string& name : kept) {
    const auto node = std::ranges::find(nodes, name, &Node::name);
    if (node != nodes.end() && node->state == NodeState::kOk) continue;
    throw Error(ErrorCode::kUsage, fmt::format("\"{}\" is not a node that ended OK", name));
  }
  for (const Node& node : nodes) {
    // A sub-workflow's nodes go with it.
    if (std::ranges::contains(kept, node.name.substr(0, node.name.find('/')))) continue;
    Record(workflow, {node.name, node.type, node.successors, node.on_error});
  }
}

void Store::Expire(Instant before, bool with_servers) {
  // A few at a time, so that other writers get their turns.
  const std::string old =
      "SELECT id, attempts FROM entries INDEXED BY entries_by_end "
      "WHERE parent = 0 AND ended BETWEEN 1 AND ? AND (? OR queue = '') LIMIT 500";
  while (!database_.Run(old, {before, with_servers}).empty()) {
    database_.Transact([&] {
      for (const Json& row : database_.Run(old, {before, with_servers})) {
        for (const Json& gone : database_.Run(
                 "DELETE FROM entries WHERE id = ?1 OR parent = ?1 RETURNING id, attempts",
                 {row.at("id").get<Id>()})) {
          for (int attempt = 1; attempt <= gone.at("attempts"); ++attempt) {
            std::error_code missing;
            for (const Log log : {Log::kOut, Log::kErr, Log::kReport}) {
              std::filesystem::remove(home_.LogFile(gone.at("id"), attempt, log), missing);
            }
          }
        }
      }
    });
  }
}

}  // namespace spillway::history
