#include "cron.h"

#include <cctz/civil_time.h>
#include <strings.h>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <spillway/scan.h>

#include "records/record_flags.h"
#include "records/zone_rules.h"

namespace spillway::server {
namespace {

struct CronField {
  std::string_view name;
  int least, most;
  std::string_view words = {};  // Three letters for each value.
};

constexpr std::array<CronField, 5> kCronFields = {
    {{"minute", 0, 59},
     {"hour", 0, 23},
     {"day", 1, 31},
     {"month", 1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"},
     {"weekday", 0, 7, "sunmontuewedthufrisat"}}};

constexpr auto kCronWords = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"@hourly", "0 * * * *"},
    {"@daily", "0 0 * * *"},
    {"@midnight", "0 0 * * *"},
    {"@weekly", "0 0 * * 0"},
    {"@monthly", "0 0 1 * *"},
    {"@yearly", "0 0 1 1 *"},
});

int CronNumber(std::string_view text, const CronField& field) {
  for (std::size_t at = 0; text.size() == 3 && at < field.words.size(); at += 3) {
    if (strncasecmp(text.data(), &field.words[at], 3) == 0)
      return field.least + static_cast<int>(at / 3);
  }
  int number = -1;
  if (std::from_chars(text.begin(), text.end(), number).ptr != text.end() || number < field.least ||
      number > field.most) {
    jobs::ThrowUsage(fmt::format("cron's {} is from {} to {}, not \"{}\"", field.name, field.least,
                                 field.most, text));
  }
  return number;
}

std::bitset<60> CronValues(std::string_view list, const CronField& field) {
  std::bitset<60> values;
  for (const std::string& item : jobs::SplitList(list)) {
    const std::size_t slash = item.find('/');
    const std::string range = item.substr(0, slash);
    const int step =
        slash == item.npos ? 1 : CronNumber(item.substr(slash + 1), {"step", 1, field.most});
    const std::size_t dash = range.find('-');
    const int first = range == "*" ? field.least : CronNumber(range.substr(0, dash), field);
    int last = range == "*" || slash != item.npos ? field.most : first;
    if (dash != range.npos) last = CronNumber(range.substr(dash + 1), field);
    // The week may end with Sunday.
    if (&field == &kCronFields.back() && last == 0 && first > 0) last = 7;
    if (last < first) jobs::ThrowUsage(fmt::format("cron's range {} runs backwards", range));
    for (int value = first; value <= last; value += step)
      values.set(static_cast<std::size_t>(value));
  }
  return values;
}

}  // namespace

Cron::Cron(std::string_view text) : text_(text) {
  for (const auto& [word, meaning] : kCronWords) {
    if (strcasecmp(text_.c_str(), word.data()) == 0) text = meaning;
  }
  std::vector<std::string_view> fields;
  for (const std::string_view field : Words(text)) fields.push_back(field);
  if (fields.size() != kCronFields.size()) {
    jobs::ThrowUsage(
        fmt::format("cron takes a minute, hour, day, month and weekday, like \"30 2 * * "
                    "mon-fri\", or a word like @daily, not \"{}\"",
                    text));
  }
  for (std::size_t i = 0; i < fields.size(); ++i)
    allowed_[i] = CronValues(fields[i], kCronFields[i]);
  if (allowed_[kWeekday][7]) allowed_[kWeekday].set(0);
  takes_either_day_ = !fields[kDay].starts_with('*') && !fields[kWeekday].starts_with('*');
  NextAfter(0, TimeZone());
}

Instant Cron::NextAfter(Instant time, const TimeZone& zone) const {
  // In that time, even 29 February falls on each day of the week.
  constexpr int kLongestYears = 41;
  const auto allows = [&](Field field, int value) {
    return allowed_[field][static_cast<std::size_t>(value)];
  };
  const cctz::civil_second epoch(1970);
  const std::int64_t seconds = FloorDivide(time, kNanosPerSecond);
  const cctz::civil_minute start(epoch + seconds + zone.rules().OffsetSeconds(seconds));
  for (cctz::civil_minute minute = start; minute.year() <= start.year() + kLongestYears;) {
    const bool is_day = allows(kDay, minute.day());
    const bool is_weekday =
        allows(kWeekday, (static_cast<int>(cctz::get_weekday(cctz::civil_day(minute))) + 1) % 7);
    if (!allows(kMonth, minute.month()) ||
        !(takes_either_day_ ? is_day || is_weekday : is_day && is_weekday)) {
      minute = cctz::civil_day(minute) + 1;
      continue;
    }
    if (allows(kHour, minute.hour()) && allows(kMinute, minute.minute())) {
      const std::int64_t due =
          zone.rules().FromWall(cctz::civil_second(minute) - epoch).first_seconds;
      if (due > seconds) return due * kNanosPerSecond;
    }
    ++minute;
  }
  jobs::ThrowUsage(fmt::format("cron's \"{}\" is never due", text_));
}

std::optional<Instant> Cron::LastBetween(Instant time, Instant until, const TimeZone& zone) const {
  std::optional<Instant> last;
  while ((time = NextAfter(time, zone)) <= until) last = time;
  return last;
}

}  // namespace spillway::server
