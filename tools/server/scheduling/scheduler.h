// Scheduling as a pure function: the same queues, jobs and time always give the same verdicts.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "queue_tree.h"

namespace spillway::server {

// A job that runs, or waits to.
struct Claim {
  std::int64_t id = 0;
  std::size_t queue = 0;  // A leaf.
  uid_t user = 0;
  int priority = 0;
  std::int64_t submitted = 0;
  std::int64_t least_cores = 1;  // To start. Afterwards it can do with any number.
  std::int64_t most_cores = kUnlimited;
  std::int64_t memory_bytes = 0;
  // What it must leave free for newcomers, if its user has jobs running in its queue already.
  std::int64_t spared_bytes = 0;

  bool is_running = false;
  std::int64_t started = 0;
  bool is_giving_way = false;  // It has been told to, and still runs,
  bool has_given_way = false;  // or it has, and waits again.
};

enum class Obstacle : std::uint8_t {
  kNone,
  kRunningJobs,
  kUsersRunningJobs,
  kUsersCores,
  kMemory,
  kSparedMemory,
  kReserved,
  kCores,
};

struct Verdict {
  // A job that waits starts if it gets any. One that runs and gets none shares its queue's.
  std::int64_t cores = 0;
  bool gives_way = false;  // It is to be killed and queued again, for its memory.

  // Why it waits on: whose limit it has met, and for which job room is kept.
  Obstacle obstacle = Obstacle::kNone;
  std::size_t limiting_queue = 0;
  std::int64_t reserved_for = 0;
};

// One verdict for each claim. All cores are dealt afresh, one at a time, down the tree: each queue
// passes the core to whichever of its queues, or jobs, its policy puts first.
std::vector<Verdict> Schedule(const QueueTree& tree, std::span<const Claim> claims,
                              std::int64_t now);

// Under `policy`, the lower of two sibling queues' ranks gets the next core.
using Rank = std::pair<int, double>;
Rank RankOf(Policy policy, const Queue& queue, const Resources& used, const Resources& machine);

std::string Explain(const QueueTree& tree, const Claim& claim, const Verdict& verdict);

}  // namespace spillway::server
