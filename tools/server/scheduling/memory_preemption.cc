#include "memory_preemption.h"

#include <algorithm>

namespace spillway::server {
namespace {

struct MemoryUse {
  bool is_active = false;
  std::int64_t bytes = 0;  // Apart from jobs that are giving way.
  double share_bytes = 0;  // By weight, among the queues that have jobs.
};

std::vector<MemoryUse> MemoryUses(const QueueTree& tree, std::span<const Claim> claims) {
  std::vector<MemoryUse> uses(tree.queues.size());
  for (const Claim& claim : claims) {
    uses[claim.queue].is_active = true;
    if (claim.is_running && !claim.is_giving_way) uses[claim.queue].bytes += claim.memory_bytes;
  }
  std::vector<double> active_weights(uses.size());
  for (std::size_t number = uses.size(); --number > 0;) {
    const Queue& queue = tree.queues[number];
    uses[queue.parent].bytes += uses[number].bytes;
    uses[queue.parent].is_active |= uses[number].is_active;
    if (uses[number].is_active) active_weights[queue.parent] += queue.weight;
  }
  uses[0].share_bytes = static_cast<double>(tree.machine().memory_bytes);
  for (std::size_t number = 1; number < uses.size(); ++number) {
    const Queue& queue = tree.queues[number];
    const double part =
        active_weights[queue.parent] > 0 ? queue.weight / active_weights[queue.parent] : 0;
    uses[number].share_bytes = std::min(std::max(part * uses[queue.parent].share_bytes,
                                                 static_cast<double>(queue.min.memory_bytes)),
                                        static_cast<double>(queue.max.memory_bytes));
  }
  return uses;
}

}  // namespace

std::optional<std::size_t> FirstOwedMemory(
    const QueueTree& tree, std::span<const Claim> claims, std::int64_t now,
    const std::function<bool(std::size_t)>& is_free_to_start) {
  const std::vector<MemoryUse> uses = MemoryUses(tree, claims);
  std::optional<std::size_t> owed;
  for (std::size_t job = 0; job < claims.size(); ++job) {
    const Claim& claim = claims[job];
    const MemoryUse& use = uses[claim.queue];
    if (!claim.is_running && now - claim.submitted >= tree.queues[claim.queue].preempt_after &&
        static_cast<double>(use.bytes + claim.memory_bytes) <= use.share_bytes &&
        (!owed || claim.submitted < claims[*owed].submitted) && is_free_to_start(job)) {
      owed = job;
    }
  }
  return owed;
}

std::vector<std::size_t> ChooseVictims(const QueueTree& tree, std::span<const Claim> claims,
                                       std::span<const Verdict> verdicts, std::size_t owed) {
  std::vector<MemoryUse> uses = MemoryUses(tree, claims);
  const std::size_t full_queue = verdicts[owed].limiting_queue;
  std::int64_t missing_bytes =
      uses[full_queue].bytes + claims[owed].memory_bytes - tree.queues[full_queue].max.memory_bytes;
  std::vector<std::size_t> candidates;
  for (std::size_t job = 0; job < claims.size(); ++job) {
    if (claims[job].is_running && !claims[job].is_giving_way &&
        std::ranges::contains(tree.PathOf(claims[job].queue), full_queue)) {
      candidates.push_back(job);
    }
  }
  std::ranges::stable_sort(candidates, std::greater(),
                           [&](std::size_t job) { return claims[job].started; });

  std::vector<std::size_t> victims;
  for (const std::size_t job : candidates) {
    MemoryUse& use = uses[claims[job].queue];
    if (missing_bytes <= 0 || static_cast<double>(use.bytes) <= use.share_bytes) continue;
    use.bytes -= claims[job].memory_bytes;
    missing_bytes -= claims[job].memory_bytes;
    victims.push_back(job);
  }
  if (missing_bytes > 0) return {};
  // A large one may have made smaller ones needless.
  std::erase_if(victims, [&](std::size_t job) {
    if (missing_bytes + claims[job].memory_bytes > 0) return false;
    missing_bytes += claims[job].memory_bytes;
    return true;
  });
  return victims;
}

}  // namespace spillway::server
