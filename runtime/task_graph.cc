#include "task_graph.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

#include <tbb/flow_graph.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include "machine.h"

namespace spillway::detail {
namespace {

// An arena for one job at a time. Making one takes a millisecond, so they are kept.
class BorrowedArena {
 public:
  BorrowedArena(int numa_id, int threads, bool has_caller) : kind_(numa_id, threads, has_caller) {
    {
      const std::scoped_lock lock(Pool().mutex);
      if (auto idle = Pool().idle.extract(kind_)) arena_ = std::move(idle.mapped());
    }
    if (arena_) return;
    const unsigned reserved = has_caller ? 1 : 0;
    arena_ = numa_id < 0 ? std::make_unique<tbb::task_arena>(threads, reserved)
                         : std::make_unique<tbb::task_arena>(
                               tbb::task_arena::constraints(numa_id, threads), reserved);
  }
  BorrowedArena(const BorrowedArena&) = delete;
  BorrowedArena& operator=(const BorrowedArena&) = delete;
  ~BorrowedArena() {
    const std::scoped_lock lock(Pool().mutex);
    Pool().idle.emplace(kind_, std::move(arena_));
  }

  tbb::task_arena* operator->() const { return arena_.get(); }

 private:
  using Kind = std::tuple<int, int, bool>;
  struct Idle {
    std::mutex mutex;
    std::multimap<Kind, std::unique_ptr<tbb::task_arena>> idle;
  };

  static Idle& Pool() {
    static auto* const pool = new Idle();  // Never destroyed: oneTBB may be gone by then.
    return *pool;
  }

  Kind kind_;
  std::unique_ptr<tbb::task_arena> arena_;
};

// The first nodes get the first workers. Were those the same for every process, jobs with few
// threads would crowd them and leave the rest idle, so start where the kernel has put this one.
void StartAtCurrentNode(std::vector<NumaNode>& nodes) {
  unsigned current = 0;
  getcpu(nullptr, &current);
  std::ranges::rotate(nodes, std::ranges::find(nodes, static_cast<int>(current), &NumaNode::id));
}

}  // namespace

// Unasked, oneTBB starts no more threads than there are cores, and prints a warning about any arena
// that wants more. The lowest of all limits holds, so a host's own still does.
class TaskGraph::ThreadAllowance {
 public:
  explicit ThreadAllowance(std::size_t wanted) {
    // Every job asks for the same limit, so that none holds another back.
    if (std::cmp_greater(wanted, tbb::info::default_concurrency())) {
      raised_.emplace(kLimit, Session::kMaxThreads);
    }
  }

  static int threads() {
    return static_cast<int>(
        std::min<std::size_t>(tbb::global_control::active_value(kLimit), Session::kMaxThreads));
  }

 private:
  static constexpr auto kLimit = tbb::global_control::max_allowed_parallelism;

  std::optional<tbb::global_control> raised_;
};

const std::vector<NumaNode>& NumaNodes() {
  static const std::vector<NumaNode> nodes = [] {
    std::vector<NumaNode> found;
    // Discovery takes 6 ms, so it is skipped where it cannot matter.
    if (HasSeveralNumaNodes()) {
      for (const int id : tbb::info::numa_nodes())
        found.push_back({id, tbb::info::default_concurrency(id)});
      std::erase_if(found, [](const NumaNode& node) { return node.cores <= 0; });
      StartAtCurrentNode(found);
    }
    if (found.size() < 2) found = {NumaNode()};
    return found;
  }();
  return nodes;
}

std::vector<std::size_t> AssignNodes(std::span<const NumaNode> nodes, std::size_t workers) {
  std::vector<std::size_t> assigned;
  std::vector<double> load(nodes.size());
  while (assigned.size() < workers) {
    const auto lightest = static_cast<std::size_t>(std::ranges::min_element(load) - load.begin());
    load[lightest] += 1.0 / nodes[lightest].cores;
    assigned.push_back(lightest);
  }
  return assigned;
}

class TaskGraph::NodeGraph {
 public:
  NodeGraph(TaskGraph& owner, int numa_id, int threads, bool has_caller)
      : arena_(numa_id, threads, has_caller) {
    // A graph belongs to the arena that it is made in.
    arena_->execute([&] { nodes_.emplace(owner); });
  }

  void Start(std::size_t slot) {
    arena_->execute([&] { nodes_->work.try_put(slot); });
  }
  void Publish(std::size_t slot) { nodes_->sort.try_put(slot); }
  void Wait() {
    arena_->execute([&] { nodes_->graph.wait_for_all(); });
  }

 private:
  using Fork = tbb::flow::multifunction_node<std::size_t, std::tuple<std::size_t, std::size_t>>;
  using Leaf = tbb::flow::function_node<std::size_t>;

  // A failure cancels the job but not the graph, which runs dry as every later stage declines.
  static void Attempt(TaskGraph& owner, const std::function<void(std::size_t)>& stage,
                      std::size_t slot) noexcept {
    if (!stage) return;
    try {
      // If the job's code waits on tasks of its own, this thread must not start one of ours.
      owner.session_.Guard([&] { tbb::this_task_arena::isolate([&] { stage(slot); }); });
    } catch (...) {
      owner.session_.cancellation.Fail(std::current_exception());
    }
  }

  struct Nodes {
    explicit Nodes(TaskGraph& owner)
        : work(graph, tbb::flow::unlimited,
               [&owner](std::size_t slot, Fork::output_ports_type& ports) {
                 bool rests = false;
                 bool claimed = false;
                 const auto claim = [&](std::size_t) {
                   rests = owner.Rests(slot);
                   claimed = !rests && owner.stages_.claim(slot);
                 };
                 Attempt(owner, claim, slot);
                 if (rests) return;
                 if (claimed) Attempt(owner, owner.stages_.perform, slot);
                 (claimed ? std::get<0>(ports) : std::get<1>(ports)).try_put(slot);
               }),
          finish(graph, tbb::flow::unlimited,
                 [&owner](std::size_t slot) {
                   Attempt(owner, std::bind_front(&TaskGraph::Finish, &owner), slot);
                 }),
          sort(graph, tbb::flow::unlimited,
               [&owner](std::size_t slot) { Attempt(owner, owner.stages_.sort, slot); }) {
      tbb::flow::make_edge(tbb::flow::output_port<0>(work), work);
      tbb::flow::make_edge(tbb::flow::output_port<1>(work), finish);
    }

    // Cancelling the host's own tasks must not cut a job short without an error.
    tbb::task_group_context context{tbb::task_group_context::isolated};
    tbb::flow::graph graph{context};
    // Claiming and performing share a node. A lightweight successor would run under its
    // predecessor's lock, one at a time, and a queued one might never start.
    Fork work;
    Leaf finish;
    Leaf sort;
  };

  BorrowedArena arena_;
  std::optional<Nodes> nodes_;
};

TaskGraph::TaskGraph(Session& session, Stages stages, std::vector<std::size_t> slots,
                     std::size_t threads, std::span<const NumaNode> nodes)
    : session_(session),
      stages_(std::move(stages)),
      slots_(std::move(slots)),
      allowance_(std::make_unique<ThreadAllowance>(threads)),
      awake_slots_(slots_.size()) {
  const int allowed = ThreadAllowance::threads();
  // One thread is the caller's, wherever that runs.
  static constexpr NumaNode kAnyNode;
  if (threads == 1 || allowed == 1) {
    nodes = {&kAnyNode, 1};
  } else if (nodes.empty()) {
    nodes = NumaNodes();
  }
  node_of_slot_ = AssignNodes(nodes, std::ranges::max(slots_) + 1);

  std::vector<int> node_threads(nodes.size());
  for (const std::size_t slot : slots_) ++node_threads[node_of_slot_[slot]];
  for (std::size_t spare = 0; spare + slots_.size() < threads; ++spare) {
    ++node_threads[node_of_slot_[slots_[spare % slots_.size()]]];
  }
  graphs_.resize(nodes.size());
  bool has_caller = true;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (node_threads[node] == 0) continue;
    const int arena_threads = std::min(node_threads[node], has_caller ? allowed : allowed - 1);
    graphs_[node] = std::make_unique<NodeGraph>(*this, nodes[node].id, arena_threads,
                                                std::exchange(has_caller, false));
  }
}

TaskGraph::~TaskGraph() = default;

void TaskGraph::Run() {
  // oneTBB throws if it cannot get memory or a thread. What has started must still be waited for.
  const auto attempt = [&](auto step) {
    try {
      step();
    } catch (...) {
      session_.cancellation.Fail(std::current_exception());
    }
  };
  for (const std::size_t slot : slots_) attempt([&] { graphs_[node_of_slot_[slot]]->Start(slot); });
  // A slot may be woken on a node that has already run dry.
  for (bool may_run = true; may_run;) {
    for (const auto& graph : graphs_) {
      if (graph) attempt([&] { graph->Wait(); });
    }
    const std::scoped_lock lock(mutex_);
    may_run = std::exchange(has_woken_, false);
  }
  session_.cancellation.Check();
}

void TaskGraph::Publish(std::size_t slot) {
  // With no thread to spare, the slot sorts the region itself.
  if (session_.options.allowed_threads) {
    const std::size_t allowed = session_.AllowedThreads();
    const std::scoped_lock lock(mutex_);
    if (awake_slots_ >= allowed) return;
  }
  graphs_[node_of_slot_[slot]]->Publish(slot);
}

bool TaskGraph::Rests(std::size_t slot) {
  if (!session_.options.allowed_threads) return false;
  const std::size_t allowed = session_.AllowedThreads();
  std::unique_lock lock(mutex_);
  if (awake_slots_ <= allowed) {
    WakeAllowed(std::move(lock), allowed);
    return false;
  }
  --awake_slots_;
  resting_slots_.push_back(slot);
  return true;
}

void TaskGraph::Finish(std::size_t slot) {
  if (stages_.finish) stages_.finish(slot);
  if (!session_.options.allowed_threads) return;
  const std::size_t allowed = session_.AllowedThreads();
  std::unique_lock lock(mutex_);
  --awake_slots_;
  WakeAllowed(std::move(lock), allowed);
}

void TaskGraph::WakeAllowed(std::unique_lock<std::mutex> lock, std::size_t allowed) {
  std::vector<std::size_t> woken;
  for (; awake_slots_ < allowed && !resting_slots_.empty(); ++awake_slots_) {
    woken.push_back(resting_slots_.back());
    resting_slots_.pop_back();
    has_woken_ = true;
  }
  lock.unlock();
  for (const std::size_t slot : woken) graphs_[node_of_slot_[slot]]->Start(slot);
}

void RunInOrder(Session& session, std::size_t workers, std::size_t items,
                const std::function<void(std::size_t slot, std::size_t item)>& perform) {
  if (items == 0) return;
  std::vector<std::size_t> slots(std::min(workers, items));
  std::iota(slots.begin(), slots.end(), 0);
  std::vector<std::size_t> claimed(slots.size());
  std::atomic<std::size_t> next = 0;
  TaskGraph(session,
            {.claim = [&](std::size_t slot) { return (claimed[slot] = next++) < items; },
             .perform = [&](std::size_t slot) { perform(slot, claimed[slot]); }},
            slots, slots.size())
      .Run();
}

}  // namespace spillway::detail
