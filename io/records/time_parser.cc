#include "time_parser.h"

#include <array>
#include <chrono>
#include <cstdlib>
#include <initializer_list>

#include <spillway/decimal.h>
#include <spillway/detail/bytes.h>
#include <spillway/detail/digits.h>

#include "text_tools.h"
#include "zone_rules.h"

namespace spillway::records {

struct TimeParser::Reading {
  std::optional<int> year;
  int month = 0, day = 0;
  std::int64_t seconds_in_day = 0, nanos = 0;
  std::optional<int> offset_seconds;
  std::string_view seconds_text = {};
};

namespace {

using Reading = TimeParser::Reading;

constexpr int kFirstYear = 1678;
constexpr int kLastYear = 2261;

bool IsLetter(char byte) { return LowerCase(byte) >= 'a' && LowerCase(byte) <= 'z'; }

bool TakeNumber(std::string_view& text, std::size_t least, std::size_t most, int& number) {
  std::size_t size = 0;
  number = 0;
  for (; size < most && size < text.size() && IsDigit(text[size]); ++size) {
    number = number * 10 + (text[size] - '0');
  }
  text.remove_prefix(size);
  return size >= least;
}

bool TakeOneOf(std::string_view& text, std::string_view choices) {
  if (text.empty() || std::ranges::find(choices, text.front()) == choices.end()) return false;
  text.remove_prefix(1);
  return true;
}

void SkipGap(std::string_view& text) {
  // Newer systems put a narrow no-break space before AM and PM.
  while (TakeOneOf(text, " ,") || Consume(text, "\u202F") || Consume(text, "\u00A0")) {
  }
}

// Takes a word that is the first three or more letters of a name, and returns its place from 1.
int TakeName(std::string_view& text, std::initializer_list<std::string_view> names) {
  std::string_view rest = text;
  const std::string_view word = TakeWhile(rest, IsLetter);
  if (word.size() < 3) return 0;
  int place = 0;
  for (const std::string_view name : names) {
    ++place;
    if (LowerCase(word[0]) != name[0] || !EqualIgnoringCase(word, name.substr(0, word.size()))) {
      continue;
    }
    Consume(rest, ".");
    text = rest;
    return place;
  }
  return 0;
}

int TakeMonth(std::string_view& text) {
  return TakeName(text, {"january", "february", "march", "april", "may", "june", "july", "august",
                         "september", "october", "november", "december"});
}

bool TakeYear(std::string_view& text, Reading& reading) {
  std::string_view rest = text;
  int year = 0;
  if (!TakeNumber(rest, 4, 4, year)) return false;
  reading.year = year;
  text = rest;
  return true;
}

bool TakeDay(std::string_view& text, Reading& reading) {
  if (!TakeNumber(text, 1, 2, reading.day)) return false;
  for (const std::string_view ending : {"st", "nd", "rd", "th", "."}) {
    if (Consume(text, ending)) break;
  }
  return true;
}

// 2026-09-01, 2026/9/1, 20260901, 01/Sep/2026, 1 September 2026, Sep 1, 2026 or Sep  1; any of the
// last after a weekday. In 01/09/2026 either number might be the month.
bool TakeDate(std::string_view& text, Reading& date) {
  if (TakeYear(text, date)) {
    const std::size_t least = TakeOneOf(text, "-/.") ? 1 : 2;
    return TakeNumber(text, least, 2, date.month) && (least == 2 || TakeOneOf(text, "-/.")) &&
           TakeNumber(text, least, 2, date.day);
  }
  if (!IsDigit(text.front()) && TakeName(text, {"monday", "tuesday", "wednesday", "thursday",
                                                "friday", "saturday", "sunday"}) != 0) {
    SkipGap(text);
  }
  if (TakeDay(text, date)) {
    return TakeOneOf(text, "/- ") && (date.month = TakeMonth(text)) != 0 &&
           TakeOneOf(text, "/- ") && TakeYear(text, date);
  }
  date.month = TakeMonth(text);
  SkipGap(text);
  if (date.month == 0 || !TakeDay(text, date)) return false;
  std::string_view rest = text;
  SkipGap(rest);
  if (TakeYear(rest, date)) text = rest;
  return true;
}

// In nanoseconds.
[[gnu::always_inline]] inline std::int64_t TakeFraction(std::string_view& text) {
  if (text.size() < 2 || !IsDigit(text[1]) || (text[0] != '.' && text[0] != ',')) return 0;
  text.remove_prefix(1);
  std::int64_t nanos = 0;
  std::size_t digits = 0;
  for (; digits < text.size() && IsDigit(text[digits]); ++digits)
    nanos += kNanosAtPlace[std::min(digits, kNanosAtPlace.size() - 1)] * (text[digits] - '0');
  text.remove_prefix(digits);
  return nanos;
}

// 10:00, 10:00:00.25, 100000 or 9:30 PM.
bool TakeClock(std::string_view& text, Reading& reading) {
  int hour = 0;
  int minute = 0;
  int second = 0;
  if (!TakeNumber(text, 1, 2, hour)) return false;
  const bool has_colons = TakeOneOf(text, ":");
  if (!TakeNumber(text, 2, 2, minute)) return false;
  const bool has_last_colon = has_colons && TakeOneOf(text, ":");
  const char* const seconds = text.data();
  if ((!has_colons || has_last_colon) && !TakeNumber(text, 2, 2, second)) return false;
  reading.nanos = TakeFraction(text);
  if (has_last_colon) reading.seconds_text = {seconds, text.data()};
  SkipGap(text);
  const bool is_afternoon = EqualIgnoringCase(text.substr(0, 2), "pm");
  if (is_afternoon || EqualIgnoringCase(text.substr(0, 2), "am")) {
    if (hour > 12) return false;
    hour = hour % 12 + (is_afternoon ? 12 : 0);
    text.remove_prefix(2);
    SkipGap(text);
  }
  reading.seconds_in_day = hour * 3600 + minute * 60 + second;
  return hour < 24 && minute < 60 && second <= 60;
}

std::optional<Reading> ReadSpelledOut(std::string_view text) {
  Reading reading;
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  const bool is_compact = text.size() == 14 && std::ranges::all_of(text, IsDigit);
  if (text.empty() || !TakeDate(text, reading)) return std::nullopt;
  // Spreadsheets write September 2026 as "Sep 26".
  if (text.empty()) return reading.year ? std::optional(reading) : std::nullopt;
  if (!TakeOneOf(text, "T:_ ,t") && !is_compact) return std::nullopt;
  SkipGap(text);
  Consume(text, "at ");
  if (!TakeClock(text, reading)) return std::nullopt;
  reading.offset_seconds = TakeUtcOffset(text);
  SkipGap(text);
  if (!reading.year) TakeYear(text, reading);
  // As in "+0200 CEST", a name after an offset adds nothing.
  if (reading.offset_seconds) {
    TakeWhile(text, IsLetter);
    // JavaScript puts the name in parentheses, and Java in brackets.
    if ((text.starts_with('(') && text.ends_with(')')) ||
        (text.starts_with('[') && text.ends_with(']')))
      text = {};
  }
  return text.empty() ? std::optional(reading) : std::nullopt;
}

// Eight bytes of text, beside a form in which each 0 stands for any digit.
class FormWord {
 public:
  [[gnu::always_inline]] FormWord(const char* text, std::string_view form) {
    using detail::kEachByte;
    std::uint64_t limits = 0;
    for (std::size_t at = 0; at < 8; ++at) limits |= (form[at] == '0' ? 9ULL : 0) << 8 * at;
    const std::uint64_t digits =
        detail::Load<std::uint64_t>(text) ^ detail::Load<std::uint64_t>(form.data());
    misfits_ = (digits | (digits + (kEachByte * 0x7F - limits))) & kEachByte * 0x80;
    pairs_ = digits * 10 + (digits >> 8);
  }

  bool fits() const { return misfits_ == 0; }
  int TwoDigitsAt(int place) const { return static_cast<int>(pairs_ >> 8 * place & 0xFF); }

 private:
  std::uint64_t misfits_, pairs_;
};

// The commonest spelling, 2026-09-01T10:00:00.25Z, has all but its end in fixed places.
[[gnu::always_inline]] inline bool ReadIso(std::string_view text, Reading& reading) {
  if (text.size() < 19 || (text[10] != 'T' && text[10] != ' ')) return false;
  const FormWord year(text.data(), "0000-00-");
  const FormWord date(text.data() + 2, "00-00-00");
  const FormWord clock(text.data() + 11, "00:00:00");
  const int hour = clock.TwoDigitsAt(0), minute = clock.TwoDigitsAt(3);
  const int second = clock.TwoDigitsAt(6);
  if (!year.fits() || !date.fits() || !clock.fits() || hour >= 24 || minute >= 60 || second > 60)
    return false;
  reading.year = year.TwoDigitsAt(0) * 100 + year.TwoDigitsAt(2);
  reading.month = date.TwoDigitsAt(3);
  reading.day = date.TwoDigitsAt(6);
  reading.seconds_in_day = hour * 3600 + minute * 60 + second;
  const char* const seconds = text.data() + 17;
  text.remove_prefix(19);
  reading.nanos = TakeFraction(text);
  reading.seconds_text = {seconds, text.data()};
  if (text.empty()) return true;
  if (text == "Z") {
    reading.offset_seconds = 0;
    return true;
  }
  std::string_view rest = text;  // A copy, so that `text` can stay in registers.
  reading.offset_seconds = TakeUtcOffset(rest);
  return rest.empty();
}

// Since 1973, a count's length tells whether it is of seconds, milli-, micro- or nanoseconds.
Instant ReadCount(std::string_view text) {
  std::string_view rest = text;
  const std::size_t digits = TakeDigits(rest).size();
  if (digits < 9 || digits > 19 || digits % 3 == 2) return kNoTime;
  // 202609011015 is less likely to be milliseconds in 1976 than a date and a time.
  if (digits == 12 && (text.starts_with("19") || text.starts_with("20"))) return kNoTime;
  const std::size_t scale = 9 - (digits - 9) / 3 * 3;
  if (Consume(rest, ".")) {
    const std::size_t places = TakeDigits(rest).size();
    text = text.substr(0, digits + 1 + std::min(places, scale));
  }
  const std::optional<Decimal> count = rest.empty() ? Decimal::Parse(text) : std::nullopt;
  return count ? count->Scaled(static_cast<int>(scale)).value_or(kNoTime) : kNoTime;
}

// Why a text is not a time, and what to do about it.
std::string Fault(std::string_view text) {
  if (const std::optional<Reading> reading = ReadSpelledOut(text)) {
    const int year = reading->year.value_or(kFirstYear);
    return year >= kFirstYear && year <= kLastYear
               ? "is not a date in the calendar"
               : fmt::format("is outside the years {} to {}", kFirstYear, kLastYear);
  }
  const std::string_view before_word = text.substr(0, text.rfind(' '));
  if (std::ranges::all_of(Trimmed(text.substr(before_word.size())), IsLetter) &&
      ReadSpelledOut(before_word)) {
    return "ends with a name that may mean several zones; give --tz, and a --time FIELD:PATTERN "
           "that ends with the name";
  }
  std::string_view rest = text;
  const std::size_t digits = TakeDigits(rest).size();
  if (digits == 5 && Decimal::LooksLikeOne(text)) {
    return "may be a spreadsheet's count of days; save the column as dates";
  }
  const std::string_view mark = rest.substr(0, 1);
  int number = 0;
  if ((digits == 1 || digits == 2) && TakeOneOf(rest, "/.-") && TakeNumber(rest, 1, 2, number) &&
      Consume(rest, mark)) {
    const std::string_view year = TakeDigits(rest).size() == 2 ? "%y" : "%Y";
    const auto colons = std::ranges::count(rest, ':');
    const bool has_half = rest.ends_with('M') || rest.ends_with('m');
    const std::string clock = colons == 0
                                  ? ""
                                  : fmt::format(" {}:%M{}{}", has_half ? "%I" : "%H",
                                                colons > 1 ? ":%S" : "", has_half ? " %p" : "");
    return fmt::format(
        "may have the day or the month first; give --time 'FIELD:%d{0}%m{0}{1}{2}', or swap %d and "
        "%m",
        mark, year, clock);
  }
  return "is not a time; --time FIELD:PATTERN takes other spellings";
}

// Needs the year.
[[gnu::always_inline]] inline Instant InYear(const Reading& reading, const TimeZone& zone) {
  namespace chrono = std::chrono;
  const chrono::year_month_day date = chrono::year(*reading.year) / reading.month / reading.day;
  if (!date.ok() || *reading.year < kFirstYear || *reading.year > kLastYear) return kNoTime;
  const std::int64_t wall =
      chrono::sys_days(date).time_since_epoch().count() * kSecondsPerDay + reading.seconds_in_day;
  const std::int64_t seconds = reading.offset_seconds ? wall - *reading.offset_seconds
                                                      : zone.rules().FromWall(wall).first_seconds;
  return seconds * kNanosPerSecond + reading.nanos;
}

bool Mentions(std::string_view pattern, std::string_view letters) {
  for (std::size_t at = pattern.find('%'); at != pattern.npos; at = pattern.find('%', at + 1)) {
    at = pattern.find_first_not_of("EO*0123456789", at + 1);
    if (at == pattern.npos) break;
    if (letters.contains(pattern[at])) return true;
  }
  return false;
}

}  // namespace

std::optional<int> TakeUtcOffset(std::string_view& text) {
  std::string_view rest = text;
  const bool is_named =
      TakeOneOf(rest, "Zz") || Consume(rest, "UTC") || Consume(rest, "utc") || Consume(rest, "GMT");
  const int sign = rest.starts_with('-') ? -1 : 1;
  int hours = 0;
  int minutes = 0;
  if (TakeOneOf(rest, "+-")) {
    if (!TakeNumber(rest, 1, 2, hours)) return std::nullopt;
    const bool has_minutes = TakeOneOf(rest, ":") || (!rest.empty() && IsDigit(rest.front()));
    if (has_minutes && !TakeNumber(rest, 2, 2, minutes)) return std::nullopt;
    if (hours > 23 || minutes > 59) return std::nullopt;
  } else if (!is_named) {
    return std::nullopt;
  }
  text = rest;
  return sign * (hours * 3600 + minutes * 60);
}

TimeParser::TimeParser(TimeZone zone, std::string pattern)
    : zone_(std::move(zone)), pattern_(std::move(pattern)) {
  // cctz reads these and then ignores them.
  if (Mentions(pattern_, "jGgV")) ThrowUsage("a time pattern cannot have %j, %G, %g or %V");
  // Its %Y would take all the digits of 20260901.
  if (const std::size_t at = pattern_.find("%Y%"); at != pattern_.npos)
    pattern_.replace(at, 2, "%E4Y");
  // Python's name for a fraction of a second, and any fraction after plain seconds.
  for (const std::string_view seconds : {"%S.%f", "%S"}) {
    if (const std::size_t at = pattern_.find(seconds); at != pattern_.npos) {
      if (pattern_.compare(at, 3, "%S,") != 0) pattern_.replace(at, seconds.size(), "%E*S");
    }
  }
  if (const std::size_t at = pattern_.find("%f"); at != pattern_.npos) {
    pattern_.replace(at, 2, "%E*f");
  }
}

std::optional<Reading> TimeParser::ReadByPattern(std::string_view text) const {
  // A leap year stands in for a missing one, so that 29 February is read.
  const bool has_year = Mentions(pattern_, "YyFDcxsG");
  cctz::time_point<cctz::seconds> seconds;
  cctz::detail::femtoseconds fraction;
  const cctz::time_zone utc = cctz::utc_time_zone();
  if (!cctz::detail::parse((has_year ? "" : "%Y ") + pattern_,
                           (has_year ? "" : "2000 ") + std::string(text), utc, &seconds,
                           &fraction)) {
    return std::nullopt;
  }
  const cctz::civil_second civil = cctz::convert(seconds, utc);
  if (std::abs(civil.year()) > kLastYear) return std::nullopt;
  return Reading{.year = has_year ? std::optional(static_cast<int>(civil.year())) : std::nullopt,
                 .month = civil.month(),
                 .day = civil.day(),
                 .seconds_in_day = civil.hour() * 3600 + civil.minute() * 60 + civil.second(),
                 .nanos = fraction.count() / 1'000'000,
                 .offset_seconds = Mentions(pattern_, "zs") ? std::optional(0) : std::nullopt};
}

Instant TimeParser::Parse(std::string_view text, std::int64_t written_seconds,
                          std::string_view& seconds) const {
  Reading iso;
  if (!pattern_.empty() || !ReadIso(text, iso)) {
    return ParseAny(Trimmed(text), written_seconds, seconds);
  }
  seconds = iso.seconds_text;
  return InYear(iso, zone_);
}

[[gnu::noinline]] Instant TimeParser::ParseAny(std::string_view text, std::int64_t written_seconds,
                                               std::string_view& seconds) const {
  const std::optional<Reading> reading =
      pattern_.empty() ? ReadSpelledOut(text) : ReadByPattern(text);
  seconds = reading ? reading->seconds_text : std::string_view();
  if (reading) return Resolve(*reading, written_seconds);
  return pattern_.empty() ? ReadCount(text) : kNoTime;
}

Instant TimeParser::Resolve(Reading reading, std::int64_t written_seconds) const {
  namespace chrono = std::chrono;
  if (!reading.year) {
    const std::int64_t latest = written_seconds + kSecondsPerDay;
    const chrono::year_month_day today{chrono::sys_days(chrono::days(latest / kSecondsPerDay + 1))};
    // The last 29 February may be eight years back.
    for (int years_back = 0; years_back <= 8; ++years_back) {
      reading.year = static_cast<int>(today.year()) - years_back;
      const Instant time = Resolve(reading, written_seconds);
      if (time != kNoTime && time / kNanosPerMinute <= latest / 60) return time;
    }
    return kNoTime;
  }
  return InYear(reading, zone_);
}

std::string TimeParser::Complaint(std::string_view text) const {
  return fmt::format("{} {}", Excerpt(text),
                     pattern_.empty() ? Fault(Trimmed(text)) : "does not fit the time pattern");
}

}  // namespace spillway::records
