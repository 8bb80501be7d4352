#include "dispatcher.h"

#include <sys/epoll.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include <fmt/core.h>
#include <spillway/error.h>

#include "history/confinement.h"
#include "history/supervisor.h"
#include "printable.h"
#include "records/record_flags.h"

namespace spillway::server {
namespace {

using history::Entry;
using history::Id;
using history::JobFolder;
using history::State;

// They hold no cores or memory, but each is a process and a connection.
constexpr std::int64_t kMaxRunningWorkflows = 200;
// Some verdicts change with time alone.
constexpr int kRescheduleMilliseconds = 250;

std::size_t QueueOf(const QueueTree& tree, const Entry& entry) {
  const std::optional<std::size_t> queue = tree.Find(entry.queue);
  if (queue && tree.queues[*queue].name == entry.queue && tree.queues[*queue].children.empty())
    return *queue;
  jobs::ThrowUsage(
      fmt::format("queue {} has to stay, with none below it, until {} {} has ended or is killed",
                  entry.queue, detail::NameOf(entry.kind), entry.id));
}

}  // namespace

Dispatcher::Dispatcher(const history::Home& home, ServerSettings settings,
                       std::filesystem::path cgroup)
    : store_(home),
      settings_(std::make_shared<ServerSettings>(std::move(settings))),
      cgroup_(std::move(cgroup)),
      cpus_(history::AffinityOf(0)),
      endings_(epoll_create1(EPOLL_CLOEXEC)) {
  if (!endings_.is_open()) detail::ThrowSystemError("watching", "jobs");
  for (const history::Json& row : store_.database().Run("SELECT name FROM draining_queues", {})) {
    draining_.insert(row.at("name").get<std::string>());
  }
  for (const Entry& entry :
       store_.List({.states = {State::kPrep, State::kRunning, State::kSuspended}, .limit = -1})) {
    Refresh(entry.id);
  }
  Reschedule();
}

void Dispatcher::Replace(ServerSettings settings) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, job] : jobs_) QueueOf(settings.tree, job.entry);
  settings_ = std::make_shared<ServerSettings>(std::move(settings));
  for (auto& [id, job] : jobs_) UpdateClaim(job);
  Reschedule();
}

std::shared_ptr<const ServerSettings> Dispatcher::settings() const {
  const std::scoped_lock lock(mutex_);
  return settings_;
}

void Dispatcher::Watch() {
  std::array<epoll_event, 64> events{};
  const int count =
      epoll_wait(endings_.number(), events.data(), events.size(), kRescheduleMilliseconds);
  const std::scoped_lock lock(mutex_);
  for (const epoll_event& event :
       std::span(events).first(static_cast<std::size_t>(std::max(count, 0)))) {
    if (const auto id = static_cast<Id>(event.data.u64); jobs_.contains(id)) Refresh(id);
  }
  Reschedule();
}

Id Dispatcher::Accept(const history::Submission& submission,
                      const std::function<Id(history::Store&)>& record) {
  const std::scoped_lock lock(mutex_);
  if (const Id earlier = store_.FindToken(submission.token); earlier != 0) return earlier;
  CheckRoom(submission.entry);
  const Id id = record(store_);
  Refresh(id);
  Reschedule();
  return id;
}

void Dispatcher::CheckRoom(const Entry& entry) const {
  const QueueTree& tree = settings_->tree;
  const std::size_t leaf = LeafNamed(tree, entry.queue);
  const Resources ceiling = tree.CeilingOf(leaf);
  if (entry.cores > ceiling.cores || std::cmp_greater(entry.memory_bytes, ceiling.memory_bytes)) {
    jobs::ThrowUsage(fmt::format(
        "a job in queue {} can have at most {} cores and {} of memory", entry.queue, ceiling.cores,
        detail::PrintableSize(static_cast<std::uint64_t>(ceiling.memory_bytes))));
  }
  // A workflow that has been taken may finish.
  if (entry.parent != 0) return;
  if (IsDraining(leaf)) {
    throw Error(ErrorCode::kLimit,
                fmt::format("queue {} is draining, and takes no new jobs", entry.queue));
  }
  std::vector<std::int64_t> counts(tree.queues.size());
  for (const auto& [id, job] : jobs_) ++counts[job.claim.queue];
  for (std::size_t queue = counts.size(); --queue > 0;)
    counts[tree.queues[queue].parent] += counts[queue];
  for (const std::size_t queue : tree.PathOf(leaf)) {
    if (counts[queue] < tree.queues[queue].max_jobs) continue;
    throw Error(ErrorCode::kLimit, fmt::format("queue {} is full, with {} unfinished jobs",
                                               tree.queues[queue].name, counts[queue]));
  }
}

void Dispatcher::Notice(Id id) {
  const std::scoped_lock lock(mutex_);
  Refresh(id);
  Reschedule();
}

// Brings what is known of one entry into line with the history, and with whether it has a process.
void Dispatcher::Refresh(Id id) {
  Entry entry = store_.Get(id);
  const auto [place, is_new] = jobs_.try_emplace(id, Job{entry});
  Job& job = place->second;
  const bool was_started = job.attempt != 0 || entry.state != State::kPrep;
  const int attempt =
      job.attempt != 0 ? job.attempt : entry.attempts + (entry.state == State::kPrep ? 1 : 0);
  if (entry.queue.empty() || (is_new && HasEnded(entry.state))) {
    jobs_.erase(place);
    return;
  }
  if (!Link(job, attempt) && was_started) {
    history::SettleAttempt(store_, id, attempt);
    entry = store_.Get(id);
  }
  if (job.link || !HasEnded(entry.state)) {
    job.entry = entry;
    return UpdateClaim(job);
  }
  ++ended_counts_[entry.state];
  jobs_.erase(place);
  if (entry.kind != history::Kind::kWorkflow) return;
  std::vector<Id> steps;
  for (const auto& [other, step] : jobs_) {
    if (step.entry.parent == id) steps.push_back(other);
  }
  for (const Id step : steps) Refresh(step);
}

// Returns whether that attempt has a supervisor.
bool Dispatcher::Link(Job& job, int attempt) {
  const JobFolder folder(store_.home(), job.entry.id, attempt);
  std::optional<detail::File> link = folder.Connect();
  if (job.link) epoll_ctl(endings_.number(), EPOLL_CTL_DEL, job.link->descriptor(), nullptr);
  job.link = std::move(link);
  if (!job.link) {
    job.attempt = 0;
    job.claim = {};
    return false;
  }
  if (std::exchange(job.attempt, attempt) == 0) {
    job.grant = folder.ReadGrant().value_or(history::Grant());
    job.claim.started = job.entry.state == State::kPrep ? history::Now() : job.entry.started;
  }
  epoll_event ending{.events = 0, .data = {.u64 = static_cast<std::uint64_t>(job.entry.id)}};
  if (epoll_ctl(endings_.number(), EPOLL_CTL_ADD, job.link->descriptor(), &ending) != 0) {
    detail::ThrowSystemError("watching", "a job");
  }
  return true;
}

void Dispatcher::UpdateClaim(Job& job) const {
  const QueueTree& tree = settings_->tree;
  const Entry& entry = job.entry;
  Claim& claim = job.claim;
  claim.id = entry.id;
  claim.queue = QueueOf(tree, entry);
  claim.user = entry.uid;
  claim.priority = entry.priority;
  claim.submitted = entry.submitted;
  claim.is_running = job.link.has_value();
  claim.has_given_way = !claim.is_running && !entry.message.empty();
  // New settings may have lowered the ceiling.
  const Resources ceiling = tree.CeilingOf(claim.queue);
  claim.least_cores = std::clamp<std::int64_t>(entry.cores, 1, ceiling.cores);
  claim.most_cores = entry.cores != 0 ? claim.least_cores : ceiling.cores;
  claim.memory_bytes = std::min(
      ceiling.memory_bytes, entry.memory_bytes != 0 ? static_cast<std::int64_t>(entry.memory_bytes)
                                                    : tree.queues[claim.queue].job_memory_bytes);
  const bool is_shared = tree.queues.size() > 2 || !settings_->users.empty();
  claim.spared_bytes = is_shared && entry.memory_bytes == 0 ? claim.memory_bytes : 0;
  if (!claim.is_running) return;
  claim.most_cores = std::max<std::int64_t>(job.grant.allowance.most_cores, 1);
  claim.memory_bytes = static_cast<std::int64_t>(job.grant.allowance.memory_bytes);
}

void Dispatcher::Reschedule() {
  while (!CarryOut()) {
  }
}

// Returns false if a job ended as it was started, which leaves its share to deal out again.
bool Dispatcher::CarryOut() {
  std::vector<Claim> claims;
  std::vector<Job*> claimants;
  std::vector<Job*> waiting_workflows;
  std::int64_t running_workflows = 0;
  for (auto& [id, job] : jobs_) {
    if (!job.is_workflow()) {
      claims.push_back(job.claim);
      claimants.push_back(&job);
    } else if (job.link) {
      ++running_workflows;
    } else if (!job.entry.is_held) {
      waiting_workflows.push_back(&job);
    }
  }
  for (Job* const workflow : waiting_workflows) {
    if (running_workflows++ < kMaxRunningWorkflows && !Start(*workflow, {})) return false;
  }

  const QueueTree& tree = settings_->tree;
  const std::vector<Verdict> verdicts = Schedule(tree, claims, history::Now());
  auto cpus = cpus_.Assign(static_cast<std::size_t>(tree.machine().cores), claims, verdicts);
  for (std::size_t i = 0; i < claims.size(); ++i) {
    Job& job = *claimants[i];
    job.verdict = verdicts[i];
    if (!job.link && job.verdict.cores == 0) continue;
    const history::Grant grant{
        {.memory_bytes = static_cast<std::uint64_t>(job.claim.memory_bytes),
         .cores = static_cast<int>(std::max<std::int64_t>(job.verdict.cores, 1)),
         .most_cores = static_cast<int>(job.claim.most_cores)},
        uses_cgroup() ? history::CpuSet() : cpus[job.entry.id]};
    if (!job.link) {
      if (!Start(job, grant)) return false;
      continue;
    }
    const JobFolder folder(store_.home(), job.entry.id, job.attempt);
    if (grant.allowance.cores != job.grant.allowance.cores || grant.cpus != job.grant.cpus) {
      folder.Replace(job.grant = grant);
    }
    if (job.verdict.gives_way) {
      job.claim.is_giving_way = true;
      folder.Send(history::Order::kRequeue);
    }
  }
  return true;
}

bool Dispatcher::Start(Job& job, const history::Grant& grant) {
  const Id id = job.entry.id;
  history::StartAttempt(store_, job.entry,
                        {.grant = grant,
                         .cgroup_parent = job.is_workflow() ? "" : cgroup_,
                         .wants_report = !job.is_workflow() && settings_->http_port});
  job.attempt = job.entry.attempts + 1;
  job.grant = grant;
  job.claim.started = history::Now();
  Refresh(id);
  return jobs_.contains(id);
}

void Dispatcher::SetDraining(const std::string& queue, bool is_draining) {
  const std::scoped_lock lock(mutex_);
  store_.database().Run(is_draining ? "INSERT OR IGNORE INTO draining_queues VALUES (?)"
                                    : "DELETE FROM draining_queues WHERE name = ?",
                        {queue});
  is_draining ? (void)draining_.insert(queue) : (void)draining_.erase(queue);
}

bool Dispatcher::IsDraining(std::size_t queue) const {
  const QueueTree& tree = settings_->tree;
  return std::ranges::any_of(tree.PathOf(queue), [&](std::size_t above) {
    return draining_.contains(tree.queues[above].name);
  });
}

std::string Dispatcher::WhyWaiting(Id id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = jobs_.find(id);
  if (found == jobs_.end()) return {};
  const Job& job = found->second;
  if (job.entry.is_held) return "it has not been told to start";
  if (job.link) return "it is about to start";
  if (job.is_workflow())
    return fmt::format("{} workflows are running, which is the most", kMaxRunningWorkflows);
  return Explain(settings_->tree, job.claim, job.verdict);
}

std::vector<QueueView> Dispatcher::Queues() const {
  const std::scoped_lock lock(mutex_);
  const QueueTree& tree = settings_->tree;
  std::vector<QueueView> views;
  for (const Queue& queue : tree.queues) {
    Resources ceiling = tree.CeilingOf(queue.parent);
    views.push_back({queue.name, std::string(detail::NameOf(queue.policy)),
                     IsDraining(views.size()), queue.weight, queue.guaranteed_cores,
                     std::min(ceiling.cores, queue.max.cores),
                     std::min(ceiling.memory_bytes, queue.max.memory_bytes)});
  }
  for (const auto& [id, job] : jobs_) {
    for (const std::size_t queue : tree.PathOf(job.claim.queue)) {
      QueueView& view = views[queue];
      if (job.is_workflow()) {
        ++view.workflows;
      } else if (job.link) {
        ++view.running;
        view.cores += job.verdict.cores;
        view.memory_bytes += job.claim.memory_bytes;
      } else {
        ++view.waiting;
      }
    }
  }
  std::ranges::sort(views.begin() + 1, views.end(), {}, &QueueView::name);
  return views;
}

std::map<State, std::int64_t> Dispatcher::EndedCounts() const {
  const std::scoped_lock lock(mutex_);
  return ended_counts_;
}

}  // namespace spillway::server
