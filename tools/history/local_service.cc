#include "local_service.h"

#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <functional>
#include <utility>

#include <spillway/error.h>

#include "job_folder.h"
#include "pages.h"
#include "supervisor.h"

namespace spillway::history {
namespace {

// How soon a change is noticed that no process's end announces.
constexpr int kLookAgainMilliseconds = 25;

bool IsUnderWay(const Entry& entry) {
  return entry.state != State::kPrep && !HasEnded(entry.state);
}

}  // namespace

Entry LocalService::Settled(const Entry& entry) {
  if (!IsUnderWay(entry) || JobFolder(store_.home(), entry.id, entry.attempts).Connect())
    return entry;
  SettleAttempt(store_, entry.id, entry.attempts);
  return store_.Get(entry.id);
}

Entry LocalService::Get(Id id) {
  Entry entry = store_.Get(id);
  if (!IsVisible(entry)) ThrowNoSuchEntry(std::to_string(id));
  if (entry.state == State::kPrep && entry.parent != 0) {
    Settled(store_.Get(entry.parent));
    entry = store_.Get(id);
  }
  return Settled(entry);
}

std::vector<Entry> LocalService::List(const Filter& filter) {
  for (const Entry& entry :
       store_.List({.states = {State::kRunning, State::kSuspended}, .limit = -1})) {
    Settled(entry);
  }
  return store_.List(filter, std::bind_front(&LocalService::IsVisible, this));
}

Id LocalService::Find(const std::string& id_or_name) {
  const auto newest = [&](Filter filter) {
    filter.limit = 1;
    const auto found = store_.List(filter, std::bind_front(&LocalService::IsVisible, this));
    return found.empty() ? 0 : found.front().id;
  };
  const auto find = [&](const std::string& text) {
    Id id = 0;
    std::from_chars(text.data(), text.data() + text.size(), id);
    id = std::to_string(id) == text ? newest({.ids = {id}}) : 0;
    // Or another user could take over a name that somebody's script relies on.
    if (id == 0) id = newest({.names = {text}, .users = {AskingUser()}});
    return id != 0 ? id : newest({.names = {text}});
  };
  Id id = find(id_or_name);
  if (const std::size_t slash = id_or_name.find('/'); id == 0 && slash != id_or_name.npos) {
    const Id workflow = find(id_or_name.substr(0, slash));
    if (workflow != 0)
      id = newest({.parents = {workflow}, .names = {id_or_name.substr(slash + 1)}});
  }
  if (id == 0) ThrowNoSuchEntry(id_or_name);
  return id;
}

Status LocalService::Inspect(Id id) {
  Status status{Get(id), store_.DetailsOf(id), store_.NodesOf(id)};
  if (status.entry.state == State::kPrep && !status.entry.queue.empty())
    status.waits_for = "the server is not running";
  if (status.entry.kind == Kind::kJob && IsUnderWay(status.entry)) {
    const JobFolder folder(store_.home(), id, status.entry.attempts);
    status.allowance = folder.ReadGrant().value_or(Grant()).allowance;
    status.news = detail::ReadJobNews(folder.path()).value_or(detail::JobNews());
  }
  return status;
}

std::string LocalService::ReadLog(Id id, int attempt, Log log, std::uint64_t offset) {
  Get(id);
  try {
    const auto file = detail::File::Open(store_.home().LogFile(id, attempt, log), O_RDONLY);
    const auto size = static_cast<std::uint64_t>(file.Status().st_size);
    std::string bytes(std::min<std::uint64_t>(size - std::min(size, offset), detail::kMiB), '\0');
    bytes.resize(file.ReadAt(bytes, offset));
    return bytes;
  } catch (const Error& error) {
    // Empty logs are not kept.
    if (error.system_error() == std::errc::no_such_file_or_directory) return {};
    throw;
  }
}

std::vector<Entry> LocalService::Await(const std::vector<Id>& ids, int milliseconds) {
  using std::chrono::steady_clock;
  const auto deadline = steady_clock::now() + std::chrono::milliseconds(milliseconds);
  for (;;) {
    WhileWaiting();
    std::vector<Entry> ended;
    std::vector<detail::File> links;
    std::vector<pollfd> waits;
    bool has_just_ended = false;
    for (const Id id : ids) {
      const Entry entry = Get(id);
      const int attempt = entry.attempts + (entry.state == State::kPrep ? 1 : 0);
      if (HasEnded(entry.state)) {
        ended.push_back(entry);
      } else if (auto link = JobFolder(store_.home(), id, attempt).Connect()) {
        waits.push_back({links.emplace_back(*std::move(link)).descriptor(), 0, 0});
      } else {
        has_just_ended |= IsUnderWay(entry);
      }
    }
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - steady_clock::now());
    if (!ended.empty() || left.count() <= 0) return ended;
    if (has_just_ended) continue;
    const int longest =
        waits.size() == ids.size() ? 10 * kLookAgainMilliseconds : kLookAgainMilliseconds;
    // A signal ends the wait, for the caller to look at.
    if (poll(waits.data(), waits.size(), std::min(static_cast<int>(left.count()), longest)) < 0)
      return {};
  }
}

void LocalService::Kill(Id id) {
  Get(id);
  // In one transaction, so that it can neither start nor be requeued between the look and the
  // order.
  store_.database().Transact([&] {
    if (store_.EndWaiting(id, State::kKilled, "it was killed before it started")) return;
    store_.Change(id, State::kSuspended, State::kRunning);
    JobFolder(store_.home(), id, store_.Get(id).attempts).Send(Order::kKill);
  });
}

void LocalService::Describe(Id workflow, const Outline& outline) {
  store_.Describe(workflow, outline);
}

void LocalService::Record(Id workflow, const Node& node) { store_.Record(workflow, node); }

Id LocalService::StartStep(Id workflow, const Node& node, const Submission& submission) {
  return store_.AddStep(workflow, node, submission);
}

void LocalService::Conclude(Id workflow, State state, const std::string& message) {
  if (!HasEnded(state)) throw Error(ErrorCode::kUsage, "a workflow cannot end in that state");
  store_.End(workflow, store_.Get(workflow).attempts,
             {state, message, state == State::kSucceeded ? 0 : 1});
}

}  // namespace spillway::history
