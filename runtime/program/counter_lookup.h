#pragma once

#include <cstdint>
#include <string_view>

#include <spillway/stats.h>

namespace spillway::detail {

// A program may hand Main statistics that no job filled in.
inline std::uint64_t CounterOrZero(const Stats& stats, std::string_view name) {
  const auto found = stats.counters.find(name);
  return found == stats.counters.end() ? 0 : static_cast<std::uint64_t>(found->second);
}

}  // namespace spillway::detail
