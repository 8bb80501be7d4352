#pragma once

#include <cstdint>
#include <string_view>

#include <spillway/instant.h>

namespace spillway::records {

// Cuts time into stretches that follow a zone's clock and calendar. Weeks begin on Monday. Use from
// one thread at a time.
class TimeBuckets {
 public:
  // Whether `width` is digits and then a unit, like 15m, 1d, 1mo or 1y.
  static bool IsWidth(std::string_view width);

  // Throws Error(kUsage) if the width is zero or too large.
  TimeBuckets(TimeZone zone, std::string_view width);

  Instant Start(Instant time) {
    // Logs stay in one bucket for many lines.
    if (time < known_begin_ || time >= known_end_) Find(time);
    return start_;
  }

 private:
  void Find(Instant time);
  std::int64_t WallStart(std::int64_t wall_seconds) const;

  TimeZone zone_;
  std::int64_t nanos_ = 0;  // One of these two is zero.
  std::int64_t months_ = 0;

  Instant known_begin_ = 0;
  Instant known_end_ = 0;
  Instant start_ = 0;
};

}  // namespace spillway::records
