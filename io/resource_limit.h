#pragma once

#include <sys/resource.h>

#include <algorithm>
#include <cstdint>
#include <limits>

namespace spillway::detail {

inline constexpr std::int64_t kNoLimit = std::numeric_limits<std::int64_t>::max();

// What `ulimit` allows of a resource such as RLIMIT_NOFILE, or kNoLimit.
inline std::int64_t ResourceLimit(int resource) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0) return kNoLimit;
  return static_cast<std::int64_t>(std::min<rlim_t>(limit.rlim_cur, kNoLimit));
}

}  // namespace spillway::detail
