#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "program/names.h"
#include "server/acl.h"

namespace spillway::server {

inline constexpr std::int64_t kUnlimited = std::numeric_limits<std::int64_t>::max();

struct Resources {
  std::int64_t cores = 0;
  std::int64_t memory_bytes = 0;
};

// How a queue divides what it gets among its queues, or its jobs.
enum class Policy : std::uint8_t { kFair, kDrf, kCapacity, kFifo };

struct Queue {
  std::string name = "root";  // Below the root, like "etl.nightly".
  std::size_t parent = 0;
  std::vector<std::size_t> children = {};

  Policy policy = Policy::kFair;
  double weight = 1;  // Under a parent's capacity policy, its percentage.
  Resources min = {};
  Resources max = {kUnlimited, kUnlimited};  // The root's is the machine.
  double guaranteed_cores = 0;               // Its part when every queue is busy.
  std::int64_t max_running = kUnlimited;

  // These are for leaves.
  std::int64_t max_running_per_user = kUnlimited;
  std::int64_t max_cores_per_user = kUnlimited;
  double user_limit_percent = 100;
  std::int64_t preempt_after = kUnlimited;  // In nanoseconds.
  std::int64_t job_memory_bytes = 0;

  std::int64_t max_jobs = 10'000;
  std::optional<Acl> submitters = {};
  Acl admins = {};
};

struct QueueTree {
  std::vector<Queue> queues = {Queue()};  // The root first, and parents before their children.
  // How long a job that does not fit may be passed by smaller ones, in nanoseconds.
  std::int64_t reserve_after = 30'000'000'000;

  std::size_t Add(std::size_t parent, Queue queue);
  const Resources& machine() const { return queues.front().max; }
  // With or without "root.", or by its last word if no other has that.
  std::optional<std::size_t> Find(std::string_view name) const;
  // The queue itself, and then its ancestors.
  std::vector<std::size_t> PathOf(std::size_t queue) const;
  // The most that one job there can have.
  Resources CeilingOf(std::size_t queue) const;

  bool MaySubmit(const Caller& caller, std::size_t queue) const;
  bool MayAdminister(const Caller& caller, std::size_t queue) const;
};

// These throw Error(kUsage), which lists the queues. Only leaves take jobs.
std::size_t QueueNamed(const QueueTree& tree, std::string_view name);
std::size_t LeafNamed(const QueueTree& tree, std::string_view name);
// For a job that names none: the user's own, or "default", or the only one.
std::size_t UsualLeaf(const QueueTree& tree, std::string_view user);

}  // namespace spillway::server

template <>
inline constexpr auto spillway::detail::kNames<spillway::server::Policy> =
    std::to_array<std::string_view>({"fair", "drf", "capacity", "fifo"});
