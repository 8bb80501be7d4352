#include "schedules.h"

#include <ucontext.h>

#include <algorithm>
#include <deque>
#include <set>
#include <utility>
#include <vector>

namespace spillway::test::schedule {
namespace {

constexpr std::size_t kStackBytes = 256 << 10;
constexpr std::size_t kMaxSteps = 2000;
constexpr char kStepMark = '.';

struct Thread {
  std::vector<char> stack = std::vector<char>(kStackBytes);
  ucontext_t context{};
  std::function<void()> body;
  std::string history;  // Its steps and observations, which decide what it does next.
  const char* next_step = "";
  bool has_ended = false;
};

using Choices = std::vector<std::size_t>;

struct Explorer {
  std::set<std::string> seen;
  std::vector<Choices> untried = {{}};
  std::deque<Thread> threads;  // The first is the owner. They are kept for their stacks.
  ucontext_t scheduler{};

  // Of the run under way.
  Choices choices;
  std::vector<std::pair<std::size_t, const char*>> steps;
  std::size_t thread_count = 0;
  Thread* running = nullptr;
  bool owner_sleeps = false;
  std::uint64_t shared = 0;
  std::string failure;
};
Explorer explorer;

void RunBody() {
  explorer.running->body();
  explorer.running->has_ended = true;
}

// Helpers differ only in their histories, and those that have ended no longer matter.
std::string CurrentState() {
  std::multiset<std::string> helpers;
  for (std::size_t number = 1; number < explorer.thread_count; ++number) {
    const Thread& helper = explorer.threads[number];
    if (!helper.has_ended) helpers.insert(helper.history);
  }
  std::string state = std::to_string(explorer.shared) + (explorer.owner_sleeps ? 'z' : ' ');
  for (const std::string& history : helpers) state += history + '|';
  return state + (explorer.threads[0].has_ended ? "" : explorer.threads[0].history);
}

// Those that have started, then one for all that have not.
Choices Runnable() {
  Choices runnable;
  Choices unstarted;
  for (std::size_t number = 0; number < explorer.thread_count; ++number) {
    const Thread& thread = explorer.threads[number];
    if (thread.has_ended || (number == 0 && explorer.owner_sleeps)) continue;
    (number != 0 && thread.history.empty() ? unstarted : runnable).push_back(number);
  }
  if (runnable.empty() && explorer.owner_sleeps) Fail("the owner waits, and no thread is at work");
  if (!unstarted.empty()) runnable.push_back(unstarted.front());
  return runnable;
}

// Replays the run's choices. After them, it leaves the others of each new state for later runs.
std::size_t Choose(const Choices& runnable) {
  Choices& choices = explorer.choices;
  if (explorer.steps.size() < choices.size()) return choices[explorer.steps.size()];
  if (explorer.seen.insert(CurrentState()).second) {
    for (std::size_t other = 1; other < runnable.size(); ++other) {
      explorer.untried.emplace_back(choices).push_back(runnable[other]);
    }
  }
  return choices.emplace_back(runnable.front());
}

}  // namespace

Outcome Explore(const std::function<void()>& run) {
  explorer = {};
  Outcome outcome;
  for (; !explorer.untried.empty() && explorer.failure.empty(); ++outcome.runs) {
    explorer.choices = std::move(explorer.untried.back());
    explorer.untried.pop_back();
    explorer.steps.clear();
    explorer.thread_count = 0;
    run();
  }
  outcome.states = explorer.seen.size();
  outcome.failure = explorer.failure;
  if (outcome.failure.empty()) return outcome;
  for (const auto& [number, name] : explorer.steps) {
    outcome.failure +=
        (number == 0 ? "\nowner " : "\n  helper " + std::to_string(number) + ' ') + name;
  }
  return outcome;
}

bool RunThreads(std::function<void()> owner) {
  OfferHelper(std::move(owner));
  for (Choices runnable; !(runnable = Runnable()).empty() && explorer.failure.empty();) {
    const std::size_t number = Choose(runnable);
    Thread& thread = explorer.threads[number];
    explorer.steps.emplace_back(number, thread.next_step);
    explorer.running = &thread;
    swapcontext(&explorer.scheduler, &thread.context);
    explorer.running = nullptr;
    if (explorer.steps.size() == kMaxSteps) Fail("a thread spins");
  }
  return explorer.failure.empty();
}

void Fail(const std::string& why) {
  if (explorer.failure.empty()) explorer.failure = why;
}

void OfferHelper(std::function<void()> helper) {
  if (explorer.thread_count == explorer.threads.size()) explorer.threads.emplace_back();
  Thread& thread = explorer.threads[explorer.thread_count++];
  thread.body = std::move(helper);
  thread.history.clear();
  thread.next_step = "start";
  thread.has_ended = false;
  getcontext(&thread.context);
  thread.context.uc_stack = {.ss_sp = thread.stack.data(), .ss_flags = 0, .ss_size = kStackBytes};
  thread.context.uc_link = &explorer.scheduler;
  makecontext(&thread.context, RunBody, 0);
}

bool IsOwner() { return explorer.running == &explorer.threads.front(); }

void Step(const char* name) {
  Thread* const thread = explorer.running;
  if (thread == nullptr) return;
  // To start is to take the first step.
  const bool is_first = thread->history.empty();
  thread->history += kStepMark;
  thread->next_step = name;
  if (!is_first) swapcontext(&thread->context, &explorer.scheduler);
}

void Observe(std::uint64_t value) { explorer.running->history += std::to_string(value); }

void SetShared(std::uint64_t value) { explorer.shared = value; }

void Sleep() {
  explorer.owner_sleeps = true;
  Step("wake");
}

void Wake() { explorer.owner_sleeps = false; }

}  // namespace spillway::test::schedule
