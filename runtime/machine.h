// What this process may use of the machine. Each answer is worked out once.
#pragma once

#include <cstdint>

namespace spillway::detail {

// Honours CPU affinity and cgroup quotas.
int UsableCores();

// Honours cgroup limits.
std::uint64_t AvailableMemoryBytes();

bool HasSeveralNumaNodes();

}  // namespace spillway::detail
