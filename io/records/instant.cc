#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <optional>
#include <string>
#include <utility>

#include <spillway/decimal.h>
#include <spillway/instant.h>

#include "text_tools.h"
#include "time_parser.h"
#include "zone_rules.h"

namespace spillway {
namespace {

using Seconds = cctz::time_point<cctz::seconds>;

char* WriteTwo(char* to, std::int64_t number, char after) {
  const std::array<char, 3> text = {static_cast<char>('0' + number / 10),
                                    static_cast<char>('0' + number % 10), after};
  return detail::Store(to, text);
}

cctz::time_zone LoadZone(std::string_view name) {
  if (name == "local") return cctz::local_time_zone();
  std::string_view rest = name;
  if (const std::optional<int> offset = records::TakeUtcOffset(rest); offset && rest.empty()) {
    return cctz::fixed_time_zone(cctz::seconds(*offset));
  }
  cctz::time_zone zone;
  if (name.empty() || !cctz::load_time_zone(std::string(name), &zone)) {
    records::ThrowUsage("there is no time zone {}; try UTC, local, +08:00 or Asia/Shanghai",
                        records::Excerpt(name));
  }
  return zone;
}

}  // namespace

std::int64_t ParseDuration(std::string_view text) {
  constexpr auto kUnits =
      std::to_array<std::pair<std::string_view, std::int64_t>>({{"ms", 1},
                                                                {"s", 1000},
                                                                {"m", 60'000},
                                                                {"min", 60'000},
                                                                {"h", 3'600'000},
                                                                {"d", kSecondsPerDay * 1000},
                                                                {"w", kSecondsPerDay * 7000}});
  constexpr std::int64_t kLongest = kSecondsPerDay * 36'500 * kNanosPerSecond;
  std::string_view unit = text;
  const auto amount = Decimal::Parse(
      records::TakeWhile(unit, [](char byte) { return records::IsDigit(byte) || byte == '.'; }));
  const std::optional<std::int64_t> millionths = amount ? amount->Scaled(6) : std::nullopt;
  for (const auto& [name, milliseconds] : kUnits) {
    if (millionths && records::Trimmed(unit) == name && *millionths <= kLongest / milliseconds) {
      return *millionths * milliseconds;
    }
  }
  records::ThrowUsage("{} is not a length of time such as 500ms, 10s, 30m, 1h, 1d or 1w",
                      records::Excerpt(text));
}

std::int64_t TimeZone::Rules::OffsetSeconds(std::int64_t seconds) const {
  return is_utc ? 0 : zone.lookup(Seconds(cctz::seconds(seconds))).offset;
}

TimeZone::Rules::Occurrences TimeZone::Rules::FromWall(std::int64_t wall_seconds) const {
  if (is_utc) return {wall_seconds, wall_seconds};
  const auto found = zone.lookup(cctz::civil_second(1970, 1, 1, 0, 0, 0) + wall_seconds);
  const bool is_skipped = found.kind == cctz::time_zone::civil_lookup::SKIPPED;
  return {(is_skipped ? found.trans : found.pre).time_since_epoch().count(),
          (is_skipped ? found.trans : found.post).time_since_epoch().count()};
}

TimeZone::TimeZone(std::string_view name) {
  const cctz::time_zone zone = LoadZone(name);
  rules_ = std::make_shared<Rules>(Rules{zone, zone == cctz::utc_time_zone()});
}

void TimeZone::AppendText(ByteBuffer& out, Instant time) const {
  if (time == kNoTime) return;
  const std::int64_t seconds = FloorDivide(time, kNanosPerSecond);
  // ISO 8601 has no place for the odd seconds in offsets from before 1972.
  const std::int64_t offset_minutes = rules_->OffsetSeconds(seconds) / 60;
  const std::int64_t wall = seconds + offset_minutes * 60;
  const std::int64_t day = FloorDivide(wall, kSecondsPerDay);
  const std::int64_t in_day = wall - day * kSecondsPerDay;
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(day))};

  char* to = out.Reserve(kMaxTextBytes);
  to = WriteTwo(to, static_cast<int>(date.year()) / 100, 0) - 1;
  to = WriteTwo(to, static_cast<int>(date.year()) % 100, '-');
  to = WriteTwo(to, static_cast<unsigned>(date.month()), '-');
  to = WriteTwo(to, static_cast<unsigned>(date.day()), 'T');
  to = WriteTwo(to, in_day / 3600, ':');
  to = WriteTwo(to, in_day / 60 % 60, ':');
  to = WriteTwo(to, in_day % 60, '.');
  std::int64_t nanos = time - seconds * kNanosPerSecond;
  if (nanos == 0) --to;
  for (std::int64_t place = kNanosPerSecond / 10; nanos != 0; nanos %= place, place /= 10) {
    *to++ = static_cast<char>('0' + nanos / place);
  }
  if (rules_->is_utc) return out.SetEnd(detail::Store(to, 'Z'));
  *to++ = offset_minutes < 0 ? '-' : '+';
  to = WriteTwo(to, std::abs(offset_minutes) / 60, ':');
  out.SetEnd(WriteTwo(to, std::abs(offset_minutes) % 60, 0) - 1);
}

}  // namespace spillway
