#include "desk.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include <fmt/core.h>

#include "common/programs.h"
#include "history/supervisor.h"
#include "http/tokens.h"
#include "records/record_flags.h"

namespace spillway::server {
namespace {

using history::Entry;
using history::Id;
using history::Kind;
using history::State;
using history::Submission;
using jobs::ThrowUsage;

constexpr std::size_t kMaxNameBytes = 1000;
constexpr std::size_t kMaxAclBytes = 4096;

[[noreturn]] void ThrowWrongState(const Entry& entry, std::string_view verb) {
  throw Error(ErrorCode::kBadInput,
              fmt::format("{} {} is {}, so it cannot be {}", detail::NameOf(entry.kind), entry.id,
                          detail::NameOf(entry.state), verb));
}

void CheckEntry(const Entry& entry) {
  if (entry.command.empty()) ThrowUsage("the job has no command");
  if (!entry.directory.starts_with('/')) ThrowUsage("the job's directory is not an absolute path");
  if (entry.name.size() > kMaxNameBytes)
    ThrowUsage(fmt::format("a name has at most {} bytes", kMaxNameBytes));
  for (const std::string& acl : {entry.view_acl, entry.kill_acl}) {
    if (acl.size() > kMaxAclBytes)
      ThrowUsage(fmt::format("an ACL has at most {} bytes", kMaxAclBytes));
    (void)Acl(acl);
  }
  if (entry.cores < 0 || (entry.memory_bytes != 0 && entry.memory_bytes < kMinMemoryBytes)) {
    ThrowUsage("a job needs at least one core and 48M of memory");
  }
  // Nothing else may run outside the queues' shares.
  const history::Words engine = {std::string(tools::kMainProgram), "workflow", "run"};
  if (entry.kind == Kind::kWorkflow &&
      std::ranges::mismatch(engine, entry.command).in1 != engine.end()) {
    ThrowUsage("a workflow's command is 'workflow run'");
  }
}

}  // namespace

Desk::Desk(ServerCore& core, Caller caller)
    : LocalService(core.home()),
      core_(core),
      caller_(std::move(caller)),
      settings_(core.dispatcher().settings()) {}

void Desk::BeginRequest() {
  settings_ = core_.dispatcher().settings();
  if (caller_.is_operator || settings_->users.Admits(caller_)) return;
  // A workflow of a user who has been shut out, or is only named by a schedule, may finish.
  const history::Filter own_workflows{.states = {State::kRunning, State::kSuspended},
                                      .kinds = {Kind::kWorkflow},
                                      .users = {caller_.name},
                                      .limit = 1};
  if (store().List(own_workflows).empty()) RequireUser();
}

void Desk::RequireUser() const {
  if (caller_.is_operator || settings_->users.Admits(caller_)) return;
  throw Refusal(fmt::format("this server does not serve {}; its operator can set users in [server]",
                            caller_.name));
}

void Desk::RequireSubmitter(const std::string& queue) const {
  RequireUser();
  if (settings_->tree.MaySubmit(caller_, LeafNamed(settings_->tree, queue))) return;
  throw Refusal(fmt::format("{} may not submit to queue {}", caller_.name, queue));
}

bool Desk::MayControl(const Entry& entry) const {
  const QueueTree& tree = settings_->tree;
  const auto queue = std::ranges::find(tree.queues, entry.queue, &Queue::name);
  return caller_.is_operator || entry.uid == caller_.uid || Acl(entry.kill_acl).Admits(caller_) ||
         (queue != tree.queues.end() &&
          tree.MayAdminister(caller_, static_cast<std::size_t>(queue - tree.queues.begin())));
}

bool Desk::IsVisible(const Entry& entry) {
  return MayControl(entry) || Acl(entry.view_acl).Admits(caller_);
}

Entry Desk::Controlled(Id id) {
  Entry entry = Get(id);
  if (MayControl(entry)) return entry;
  throw Refusal(fmt::format("{} may see {} {}, but not stop or start it", caller_.name,
                            detail::NameOf(entry.kind), id));
}

Entry Desk::OwnWorkflow(Id id) {
  Entry entry = Get(id);
  if (entry.kind != Kind::kWorkflow || entry.queue.empty()) {
    ThrowUsage(fmt::format("{} is not a workflow that the server has run", id));
  }
  // Not even for an administrator: its steps run as its owner.
  if (entry.uid != caller_.uid)
    throw Refusal(fmt::format("only {} may run workflow {}", entry.user, id));
  return entry;
}

Entry Desk::AwaitUnsuspended(Id workflow) {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
    Entry entry = OwnWorkflow(workflow);
    if (entry.state == State::kRunning) return entry;
    if (entry.state != State::kSuspended) ThrowWrongState(entry, "changed");
  }
}

Submission Desk::AsCallers(Submission submission) const {
  Entry& entry = submission.entry;
  entry.uid = caller_.uid;
  entry.user = caller_.name;
  entry.parent = 0;
  entry.is_held &= entry.kind == Kind::kWorkflow;
  if (entry.memory_bytes == 0 && entry.kind == Kind::kJob)
    entry.memory_bytes = history::MemoryAskedBy(entry.command);
  submission.token = TokenOf(submission.token);
  CheckEntry(entry);
  return submission;
}

// So that nobody's token can stand for another's.
std::string Desk::TokenOf(const std::string& given) const {
  return fmt::format("{}:{}", caller_.uid, given);
}

history::Status Desk::Inspect(Id id) {
  history::Status status = LocalService::Inspect(id);
  if (status.entry.state == State::kPrep) status.waits_for = core_.dispatcher().WhyWaiting(id);
  return status;
}

std::vector<Entry> Desk::Await(const std::vector<Id>& ids, int milliseconds) {
  // The caller may have gone, and otherwise asks again.
  return LocalService::Await(ids, std::min(milliseconds, 1000));
}

void Desk::Kill(Id id) {
  Controlled(id);
  LocalService::Kill(id);
  core_.dispatcher().Notice(id);
}

void Desk::Describe(Id workflow, const history::Outline& outline) {
  AwaitUnsuspended(workflow);
  LocalService::Describe(workflow, outline);
}

void Desk::Record(Id workflow, const history::Node& node) {
  AwaitUnsuspended(workflow);
  LocalService::Record(workflow, node);
}

Id Desk::StartStep(Id workflow, const history::Node& node, const Submission& submission) {
  const Entry parent = AwaitUnsuspended(workflow);
  Submission step = submission;
  step.entry.kind = Kind::kJob;
  step.entry.queue = parent.queue;
  step.entry.priority = parent.priority;
  if (step.entry.cores == 0) step.entry.cores = parent.cores;
  if (step.entry.memory_bytes == 0)
    step.entry.memory_bytes = history::MemoryAskedBy(step.entry.command);
  if (step.entry.memory_bytes == 0) step.entry.memory_bytes = parent.memory_bytes;
  step = AsCallers(std::move(step));
  step.entry.parent = workflow;
  return core_.dispatcher().Accept(
      step, [&](history::Store& store) { return store.AddStep(workflow, node, step); });
}

void Desk::Conclude(Id workflow, State state, const std::string& message) {
  if (HasEnded(OwnWorkflow(workflow).state)) return;
  AwaitUnsuspended(workflow);
  LocalService::Conclude(workflow, state, message);
}

std::string Desk::LogTail(const Entry& entry, history::Log log, std::size_t max_bytes) {
  std::error_code is_empty;
  const std::uint64_t size =
      std::filesystem::file_size(core_.home().LogFile(entry.id, entry.attempts, log), is_empty);
  const std::uint64_t offset = is_empty ? 0 : size - std::min<std::uint64_t>(size, max_bytes);
  std::string tail = ReadLog(entry.id, entry.attempts, log, offset).substr(0, max_bytes);
  if (offset != 0 && tail.find('\n') + 1 < tail.size()) tail.erase(0, tail.find('\n') + 1);
  return tail;
}

Id Desk::SubmitWorkflow(Submission submission, const history::Outline& outline) {
  submission.entry.kind = Kind::kWorkflow;
  if (submission.entry.name.empty()) submission.entry.name = outline.name;
  return Enqueue(submission, &outline);
}

Id Desk::Enqueue(const Submission& submission, const history::Outline* outline) {
  const QueueTree& tree = settings_->tree;
  Submission own = AsCallers(submission);
  std::string& queue = own.entry.queue;
  queue = tree.queues[queue.empty() ? UsualLeaf(tree, caller_.name) : LeafNamed(tree, queue)].name;
  RequireSubmitter(queue);
  return core_.dispatcher().Accept(own, [&](history::Store& store) {
    Id id = 0;
    store.database().Transact([&] {
      id = store.Add(own);
      if (outline != nullptr) store.Describe(id, *outline);
    });
    return id;
  });
}

Id Desk::Rerun(Id workflow, const history::Properties& settings,
               const std::optional<history::Words>& skipped, const std::string& token) {
  Submission again{OwnWorkflow(workflow), settings, store().SurroundingsOf(workflow),
                   TokenOf(token)};
  RequireSubmitter(again.entry.queue);
  again.settings.merge(store().DetailsOf(workflow).settings);
  return core_.dispatcher().Accept(again, [&](history::Store& store) {
    store.database().Transact([&] {
      store.Add(again, workflow);
      if (skipped) store.ResetNodesExcept(workflow, *skipped);
    });
    return workflow;
  });
}

void Desk::Release(Id workflow) {
  const Entry entry = Controlled(workflow);
  if (!store().Release(workflow)) ThrowWrongState(entry, "started");
  core_.dispatcher().Notice(workflow);
}

void Desk::SetSuspended(Id workflow, bool is_suspended) {
  const Entry entry = Controlled(workflow);
  if (entry.kind != Kind::kWorkflow || entry.queue.empty())
    ThrowUsage("only the server's workflows can be suspended");
  // One that has just been told to start is as good as running.
  for (int tries = 0; tries < 200 && !entry.is_held && Get(workflow).state == State::kPrep;
       ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  const auto [from, to] = is_suspended ? std::pair(State::kRunning, State::kSuspended)
                                       : std::pair(State::kSuspended, State::kRunning);
  if (!store().Change(workflow, from, to))
    ThrowWrongState(Get(workflow), is_suspended ? "suspended" : "resumed");
}

Overview Desk::Look() {
  Overview overview{core_.dispatcher().uses_cgroup() ? "cgroup" : "affinity", core_.http_url,
                    core_.dispatcher().Queues(), core_.timetable().Views()};
  std::erase_if(overview.schedules, [&](const ScheduleView& schedule) {
    return !caller_.is_operator && schedule.user != caller_.name;
  });
  return overview;
}

void Desk::Reload() {
  if (!settings_->tree.MayAdminister(caller_, 0))
    throw Refusal("only an administrator of the root queue may reload");
  core_.Reload();
}

void Desk::SetDraining(const std::string& queue, bool is_draining) {
  const QueueTree& tree = settings_->tree;
  const std::size_t number = QueueNamed(tree, queue);
  if (!tree.MayAdminister(caller_, number)) {
    throw Refusal(fmt::format("{} is not an administrator of queue {}", caller_.name, queue));
  }
  core_.dispatcher().SetDraining(tree.queues[number].name, is_draining);
}

std::string Desk::IssueToken() {
  RequireUser();
  if (core_.http_url.empty())
    throw Error(ErrorCode::kIo, "HTTP is off; the operator can set http-port in [server]");
  return server::IssueToken(store(), caller_.uid);
}

void Desk::RevokeTokens() { server::RevokeTokens(store(), caller_.uid); }

FileCachePlace Desk::FileCache() {
  RequireUser();
  // The server touches nothing inside it.
  const std::filesystem::path directory =
      core_.home().path() / "files" / std::to_string(caller_.uid);
  history::MakeDirectory(directory.parent_path(), 0711);
  history::MakeDirectory(directory, 0700);
  if (lchown(directory.c_str(), caller_.uid, -1) != 0)
    detail::ThrowSystemError("creating", directory.string());
  return {directory, settings_->file_cache_bytes};
}

history::Words Desk::Unfinished(const history::Words& tokens) {
  history::Words unfinished = tokens;
  std::erase_if(unfinished, [&](const std::string& token) {
    const Id id = store().FindToken(TokenOf(token));
    return id == 0 || HasEnded(Get(id).state);
  });
  return unfinished;
}

}  // namespace spillway::server
