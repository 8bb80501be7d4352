// Cores are taken back without harm. Memory comes back only when a job is killed, so that happens
// only for a queue that asks for it and is below its share, and only to queues above theirs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "scheduler.h"

namespace spillway::server {

// The oldest job that has waited out its queue's grace period, fits in that queue's share, and is
// otherwise free to start.
std::optional<std::size_t> FirstOwedMemory(
    const QueueTree& tree, std::span<const Claim> claims, std::int64_t now,
    const std::function<bool(std::size_t)>& is_free_to_start);

// The jobs that have run least, as few as make room for `owed`. None if all would not.
std::vector<std::size_t> ChooseVictims(const QueueTree& tree, std::span<const Claim> claims,
                                       std::span<const Verdict> verdicts, std::size_t owed);

}  // namespace spillway::server
