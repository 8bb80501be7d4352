#include "time_buckets.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <limits>
#include <utility>

#include "text_tools.h"
#include "zone_rules.h"

namespace spillway::records {
namespace {

constexpr std::int64_t kFirstMondaySeconds = 4 * kSecondsPerDay;
constexpr std::int64_t kWeekNanos = 7 * kSecondsPerDay * kNanosPerSecond;

}  // namespace

bool TimeBuckets::IsWidth(std::string_view width) {
  constexpr auto kUnits =
      std::to_array<std::string_view>({"ms", "s", "m", "min", "h", "d", "w", "mo", "y"});
  return !TakeDigits(width).empty() && std::ranges::find(kUnits, width) != kUnits.end();
}

TimeBuckets::TimeBuckets(TimeZone zone, std::string_view width) : zone_(std::move(zone)) {
  std::string_view unit = width;
  const std::int64_t count = WholeNumber<std::uint8_t>(TakeDigits(unit)).value_or(0);
  if (unit == "mo" || unit == "y") {
    months_ = unit == "y" ? 12 * count : count;
  } else {
    nanos_ = ParseDuration(width);
  }
  if ((months_ == 0 && nanos_ == 0) ||
      (nanos_ > kNanosPerSecond && nanos_ % kNanosPerSecond != 0)) {
    ThrowUsage("a time bucket cannot be {} wide", width);
  }
}

std::int64_t TimeBuckets::WallStart(std::int64_t wall_seconds) const {
  namespace chrono = std::chrono;
  if (months_ == 0) {
    const std::int64_t width = nanos_ / kNanosPerSecond;
    const std::int64_t origin = nanos_ % kWeekNanos == 0 ? kFirstMondaySeconds : 0;
    return FloorDivide(wall_seconds - origin, width) * width + origin;
  }
  const chrono::year_month_day date{
      chrono::sys_days(chrono::days(FloorDivide(wall_seconds, kSecondsPerDay)))};
  const std::int64_t month =
      static_cast<int>(date.year()) * 12 + static_cast<unsigned>(date.month()) - 1;
  const auto first = static_cast<int>(month / months_ * months_);
  const chrono::sys_days day = chrono::year(first / 12) / (first % 12 + 1) / 1;
  return day.time_since_epoch().count() * kSecondsPerDay;
}

void TimeBuckets::Find(Instant time) {
  if (time == kNoTime) {
    start_ = known_begin_ = known_end_ = kNoTime;
    return;
  }
  if (months_ == 0 && nanos_ < kNanosPerSecond) {
    start_ = known_begin_ = FloorDivide(time, nanos_) * nanos_;
    known_end_ = known_begin_ + 1;
    return;
  }
  const std::int64_t seconds = FloorDivide(time, kNanosPerSecond);
  const std::int64_t wall = seconds + zone_.rules().OffsetSeconds(seconds);
  const auto [first, last] = zone_.rules().FromWall(WallStart(wall));
  // The hour that comes twice is two hours, but a day that begins twice is one day.
  const bool is_short = months_ == 0 && nanos_ < kSecondsPerDay * kNanosPerSecond;
  constexpr std::int64_t kEarliest = std::numeric_limits<Instant>::min() / kNanosPerSecond;
  start_ = std::max(is_short && last <= seconds ? last : first, kEarliest) * kNanosPerSecond;
  const bool holds_all_minute =
      nanos_ % kNanosPerMinute == 0 && (wall - seconds) % 60 == 0 && time >= kWholeMinutesSince;
  const std::int64_t known_nanos = holds_all_minute ? kNanosPerMinute : kNanosPerSecond;
  known_begin_ = FloorDivide(time, known_nanos) * known_nanos;
  known_end_ =
      std::min(known_begin_, std::numeric_limits<Instant>::max() - known_nanos) + known_nanos;
}

}  // namespace spillway::records
