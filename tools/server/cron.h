#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <string>
#include <string_view>

#include <spillway/instant.h>

namespace spillway::server {

// A crontab's five fields, or a word such as @daily.
class Cron {
 public:
  // Throws Error(kUsage), also if it would never be due.
  explicit Cron(std::string_view text);

  const std::string& text() const { return text_; }
  // A time that the clocks skip is due when they do, and one that they repeat is due the first
  // time.
  Instant NextAfter(Instant time, const TimeZone& zone) const;
  // The last that is due after `time`, up to and including `until`.
  std::optional<Instant> LastBetween(Instant time, Instant until, const TimeZone& zone) const;

 private:
  enum Field { kMinute, kHour, kDay, kMonth, kWeekday };

  std::string text_;
  std::array<std::bitset<60>, 5> allowed_;
  // As in cron, if both kinds of day are narrowed down, either will do.
  bool takes_either_day_ = false;
};

}  // namespace spillway::server
