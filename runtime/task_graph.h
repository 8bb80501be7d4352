#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "session.h"

namespace spillway::detail {

// The NUMA nodes that this process may run on, as oneTBB numbers them.
struct NumaNode {
  int id = -1;  // -1 leaves threads unbound.
  int cores = 1;
};
const std::vector<NumaNode>& NumaNodes();

// The index of the node for each of the first `workers` worker slots, in proportion to its cores.
std::vector<std::size_t> AssignNodes(std::span<const NumaNode> nodes, std::size_t workers);

// One oneTBB flow graph in an arena on each NUMA node:
//
//     +--------------------+
//     v                    |
//   claim --> perform -----+        Worker slots circle until the work runs out. All nodes claim
//     |          :                  from one queue, so none idles while another has work left.
//     v          v
//   finish ... sort                 Sort gets the ring regions that a slot publishes.
//
// Whoever claims some work performs it at once, so no task waits for one that has not started.
// While the job is allowed fewer threads than it has slots, the others rest before they claim.
class TaskGraph {
 public:
  // Each is given a worker slot. The first three never run at once for the same slot.
  struct Stages {
    std::function<bool(std::size_t)> claim;
    std::function<void(std::size_t)> perform;
    std::function<void(std::size_t)> finish = {};
    std::function<void(std::size_t)> sort = {};
  };

  // With more `threads` than `slots`, the rest only sort. No `nodes` means the machine's.
  TaskGraph(Session& session, Stages stages, std::vector<std::size_t> slots, std::size_t threads,
            std::span<const NumaNode> nodes = {});
  ~TaskGraph();

  // The calling thread takes part. Returns when all stages have, and throws the first failure.
  void Run();
  // Call from one of the stages.
  void Publish(std::size_t slot);

 private:
  class NodeGraph;
  class ThreadAllowance;

  bool Rests(std::size_t slot);
  void Finish(std::size_t slot);
  void WakeAllowed(std::unique_lock<std::mutex> lock, std::size_t allowed);

  Session& session_;
  Stages stages_;
  std::vector<std::size_t> slots_;
  std::unique_ptr<ThreadAllowance> allowance_;
  std::vector<std::size_t> node_of_slot_;
  std::vector<std::unique_ptr<NodeGraph>> graphs_;  // By node; null where it has no slot.

  std::mutex mutex_;
  std::size_t awake_slots_;
  std::vector<std::size_t> resting_slots_;
  bool has_woken_ = false;
};

// Calls perform(slot, item) for items 0 to `items` - 1, starting them in order.
void RunInOrder(Session& session, std::size_t workers, std::size_t items,
                const std::function<void(std::size_t slot, std::size_t item)>& perform);

}  // namespace spillway::detail
