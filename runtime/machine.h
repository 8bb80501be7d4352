// What this process may use of the machine, which is worked out once, and what it has used.
#pragma once

#include <cstdint>

namespace spillway::detail {

// Honours CPU affinity and cgroup quotas.
int UsableCores();

// Fewer than `wanted` only under a tight `ulimit -v`, `-d` or `-n`.
int AffordableThreads(int wanted);

// Honours cgroup limits, `ulimit -v` and `ulimit -d`.
std::uint64_t AvailableMemoryBytes();

// What the machine has, or our cgroup may have, whoever uses it.
std::uint64_t TotalMemoryBytes();

// What this program has resident, and the most that it has had; zero if that is unknown.
std::uint64_t ResidentBytes();
std::uint64_t PeakResidentBytes();

bool HasSeveralNumaNodes();

}  // namespace spillway::detail
