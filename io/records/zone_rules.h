// Between instants and the clock on a zone's wall. "Wall seconds" count from 1970 on that clock.
#pragma once

#include <cctz/time_zone.h>

#include <cstdint>

#include <spillway/instant.h>

namespace spillway {

inline constexpr std::int64_t kSecondsPerDay = 86'400;
inline constexpr std::int64_t kNanosPerMinute = 60 * kNanosPerSecond;
// Since 1973, no zone's clocks have changed within a minute.
inline constexpr Instant kWholeMinutesSince = 3 * 366 * kSecondsPerDay * kNanosPerSecond;

inline std::int64_t FloorDivide(std::int64_t number, std::int64_t divisor) {
  return number / divisor - (number % divisor < 0 ? 1 : 0);
}

struct TimeZone::Rules {
  // A wall time comes twice when clocks go back. One that they skip counts as the moment they did.
  struct Occurrences {
    std::int64_t first_seconds, last_seconds;
  };

  std::int64_t OffsetSeconds(std::int64_t seconds) const;
  Occurrences FromWall(std::int64_t wall_seconds) const;

  cctz::time_zone zone;
  bool is_utc = true;
};

}  // namespace spillway
