#include "engine.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <deque>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "actions.h"
#include "resumption.h"
#include "scope.h"

namespace spillway::workflow {
namespace {

using history::Entry;
using history::Id;
using history::State;
using SteadyClock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kLongestWait(100);

// The error codes that are not a job's exit code.
constexpr const char* kKilledCode = "KILLED";
constexpr const char* kFailedCode = "FAILED";

// Why the step threw, if it did.
std::optional<std::string> FailureOf(const std::function<void()>& step) {
  try {
    step();
    return std::nullopt;
  } catch (const std::exception& error) {
    return error.what();
  }
}

SteadyClock::duration PauseBefore(int retry, const Retries& retries) {
  constexpr std::chrono::duration<double> kLongestPause = std::chrono::years(1);
  const double factor = retries.is_exponential ? std::ldexp(1.0, retry - 1) : 1.0;
  return std::chrono::duration_cast<SteadyClock::duration>(
      std::min(std::chrono::duration<double>(retries.interval) * factor, kLongestPause));
}

// Each path of the workflow is at one node: about to enter it, waiting for its job or its retry, or
// inside its sub-workflow. A resumed workflow walks from the start again, past what is on record.
class Engine {
 public:
  Engine(const Definition& definition, RunRecord& run)
      : top_(definition), run_(run), waiting_chains_(top_.chains.begin(), top_.chains.end()) {}

  Verdict Run(const std::function<bool()>& is_asked_to_stop) {
    ForgetFailures(top_, run_);
    while (!verdict_) {
      StartChains();
      if (live_chains_ == 0) return VerdictOfChains();
      if (is_asked_to_stop()) {
        GiveUp(top_, {State::kKilled, "it was killed"});
      } else if (ready_.empty()) {
        AwaitChange();
      } else {
        const Node& node = *ready_.front();
        ready_.pop_front();
        Enter(node);
      }
    }
    return *verdict_;
  }

 private:
  struct RunningJob {
    const Node* node;
    bool is_from_earlier_run = false;
  };

  const Node& CallerOf(const Definition& inner) const { return *top_.Find(inner.action_name()); }

  void StartChains() {
    for (; !waiting_chains_.empty() && live_chains_ < top_.concurrency; ++live_chains_) {
      GoTo(waiting_chains_.front());
      waiting_chains_.pop_front();
    }
  }

  Verdict VerdictOfChains() const {
    if (failed_.empty()) return {};
    const std::string others = fmt::format(" (and {} more)", failed_.size() - 1);
    return {State::kFailed, fmt::format("{}{}: {}", failed_[0], failed_.size() > 1 ? others : "",
                                        run_[failed_[0]].error_message)};
  }

  void GoTo(const std::string& name) {
    const Node& node = *top_.Find(name);
    // Otherwise the first to arrive enters, as several paths may share what handles an error.
    if (++arrivals_[name] == std::max<std::size_t>(node.joined_paths, 1)) ready_.push_back(&node);
  }

  void Enter(const Node& node) {
    const NodeRecord& record = run_[node.name];
    if (record.state == NodeState::kOk || record.state == NodeState::kError) return Leave(node);
    if (node.kind == Node::Kind::kJob && record.state == NodeState::kRunning && record.job != 0) {
      // It may have succeeded, or still be stopping.
      running_[record.job] = {&node, true};
    } else if (node.is_action()) {
      Attempt(node, 0);
    } else {
      PassControlNode(node);
    }
  }

  void PassControlNode(const Node& node) {
    const Scope scope{*node.owner, &run_};
    NodeRecord record = run_[node.name];
    record.started = history::Now();
    const auto failure = FailureOf([&] {
      record.error_message = scope.Render(node.message).text;
      const auto holds = [&](const Template& condition) { return scope.Holds(condition); };
      const auto choice = std::ranges::find_if(node.conditions, holds) - node.conditions.begin();
      if (node.kind != Node::Kind::kFork && !node.successors.empty()) {
        record.transition = node.successors[static_cast<std::size_t>(choice)];
      }
    });
    if (failure) record.error_message = *failure;
    End(record, failure ? NodeState::kFailed : NodeState::kOk);
    failure ? GiveUp(*node.owner, {State::kFailed, *failure}) : Leave(node);
  }

  // Goes where the node's record says.
  void Leave(const Node& node) {
    const NodeRecord& record = run_[node.name];
    if (node.kind == Node::Kind::kKill) {
      GiveUp(*node.owner, {State::kKilled, record.error_message});
    } else if (node.kind == Node::Kind::kDecision) {
      GoTo(record.transition);
    } else if (record.state == NodeState::kError && !node.on_error.empty()) {
      GoTo(node.on_error);
    } else if (record.state == NodeState::kError) {
      failed_.push_back(node.name);
      --live_chains_;
    } else if (!node.successors.empty()) {
      for (const std::string& successor : node.successors) GoTo(successor);
    } else if (node.owner != &top_) {
      const Node& caller = CallerOf(*node.owner);
      Succeed(caller, run_[caller.name].data);
      Leave(caller);
    } else {
      --live_chains_;
    }
  }

  void Attempt(const Node& node, int retries) {
    const NodeRecord& before = run_[node.name];
    NodeRecord record{before.name, before.type, before.successors, before.on_error};
    record.state = NodeState::kRunning;
    record.retries = retries;
    record.data = before.data;
    record.started = retries == 0 ? history::Now() : before.started;
    const auto failure = FailureOf([&] {
      if (node.kind == Node::Kind::kJob) {
        running_[StartJob(node, record, WidthAt(node), run_)] = {&node};
      } else {
        (node.sub_workflow ? PassParameters : ChangeFiles)(node, record, run_);
      }
    });
    if (failure) {
      record.data = run_[node.name].data;
      Fail(node, record, kFailedCode, *failure);
    } else if (node.sub_workflow) {
      if (retries != 0) ForgetFailures(*node.sub_workflow, run_);
      GoTo(node.sub_workflow->chains.front());
    } else if (node.kind == Node::Kind::kFiles) {
      Succeed(node, {});
      Leave(node);
    }
  }

  int WidthAt(const Node& node) const {
    const int outside =
        node.owner != &top_ ? WidthAt(CallerOf(*node.owner)) : static_cast<int>(live_chains_);
    return std::min(outside * node.width, kMaxWidth);
  }

  void AwaitChange() {
    SteadyClock::duration wait = kLongestWait;
    if (!retries_.empty()) wait = std::min(wait, retries_.begin()->first - SteadyClock::now());
    if (wait.count() <= 0) {
      const Node& node = *retries_.extract(retries_.begin()).mapped();
      return Attempt(node, run_[node.name].retries + 1);
    }
    const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(wait).count();
    for (const Entry& job : run_.service().Await(JobsIn(top_), static_cast<int>(milliseconds))) {
      OnEnd(running_.extract(job.id).mapped(), job);
    }
  }

  void OnEnd(RunningJob running, const Entry& job) {
    const Node& node = *running.node;
    const std::optional<std::string> failure = Settle(running, job);
    if (!failure) return Leave(node);
    if (running.is_from_earlier_run) return Attempt(node, 0);
    const bool is_killed = job.state == State::kKilled;
    const std::string code = job.exit_code > 0 ? std::to_string(job.exit_code) : kFailedCode;
    Fail(node, run_[node.name], is_killed ? kKilledCode : code, *failure, !is_killed);
  }

  // Records the job's success, or else returns what went wrong.
  std::optional<std::string> Settle(RunningJob running, const Entry& job) {
    const Node& node = *running.node;
    history::Properties data;
    std::optional<std::string> failure =
        job.state == State::kSucceeded ? FailureOf([&] {
          data = CollectResults(node, job, running.is_from_earlier_run, run_);
        })
                                       : std::optional(job.message);
    failure ? DiscardResults(node, run_) : Succeed(node, data);
    return failure;
  }

  void Succeed(const Node& node, const history::Properties& data) {
    NodeRecord record = run_[node.name];
    record.data = data;
    if (!node.successors.empty()) record.transition = node.successors.front();
    End(record, NodeState::kOk);
  }

  void Fail(const Node& node, NodeRecord record, const std::string& code,
            const std::string& message, bool may_retry = true) {
    record.error_code = code;
    record.error_message = message;
    if (may_retry && record.retries < node.retries.most) {
      record.state = NodeState::kRetrying;
      run_.Save(record);
      retries_.emplace(SteadyClock::now() + PauseBefore(record.retries + 1, node.retries), &node);
      return;
    }
    record.transition = node.on_error;
    End(record, NodeState::kError);
    Leave(node);
  }

  void End(NodeRecord record, NodeState state) {
    record.state = state;
    record.ended = history::Now();
    run_.Save(record);
  }

  // Ends the workflow, or a sub-workflow, before it has come to its end.
  void GiveUp(const Definition& definition, const Verdict& verdict) {
    StopAllIn(definition);
    if (&definition == &top_) {
      verdict_ = verdict;
      return;
    }
    const Node& caller = CallerOf(definition);
    Fail(caller, run_[caller.name], std::string(detail::NameOf(verdict.state)), verdict.message);
  }

  void StopAllIn(const Definition& definition) {
    const auto is_inside = [&](const Node* node) {
      return node->name.starts_with(definition.prefix);
    };
    std::erase_if(ready_, is_inside);
    std::erase_if(retries_, [&](const auto& retry) { return is_inside(retry.second); });
    // Again and again, as a job that was giving way just then is back in its queue.
    for (std::vector<Id> jobs; !(jobs = JobsIn(definition)).empty();) {
      for (const Id id : jobs) run_.service().Kill(id);
      for (const Entry& job : run_.service().Await(jobs, kLongestWait.count())) {
        const RunningJob running = running_.extract(job.id).mapped();
        if (Settle(running, job)) End(run_[running.node->name], NodeState::kKilled);
      }
    }
    for (const Node* node : definition.AllNodes()) {
      arrivals_.erase(node->name);
      const NodeRecord& record = run_[node->name];
      // The job of an earlier run that has not been looked at yet may have succeeded.
      const bool is_running = record.state == NodeState::kRunning && node->kind != Node::Kind::kJob;
      if (is_running || record.state == NodeState::kRetrying) End(record, NodeState::kKilled);
    }
  }

  std::vector<Id> JobsIn(const Definition& definition) const {
    std::vector<Id> jobs;
    for (const auto& [id, job] : running_) {
      if (job.node->name.starts_with(definition.prefix)) jobs.push_back(id);
    }
    return jobs;
  }

  const Definition& top_;
  RunRecord& run_;
  std::deque<std::string> waiting_chains_;
  std::size_t live_chains_ = 0;
  Words failed_;  // The nodes at which chains have ended with an error.
  std::map<std::string, std::size_t> arrivals_;
  std::deque<const Node*> ready_;
  std::map<Id, RunningJob> running_;
  std::multimap<SteadyClock::time_point, const Node*> retries_;
  std::optional<Verdict> verdict_;
};

}  // namespace

Verdict RunToEnd(const Definition& definition, RunRecord& run,
                 const std::function<bool()>& is_asked_to_stop) {
  return Engine(definition, run).Run(is_asked_to_stop);
}

}  // namespace spillway::workflow
