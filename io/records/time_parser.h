#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <spillway/instant.h>

namespace spillway::records {

// What a digit is worth at each place after the point of a second, and at all later ones.
inline constexpr std::array<std::int64_t, 10> kNanosAtPlace = {
    100'000'000, 10'000'000, 1'000'000, 100'000, 10'000, 1000, 100, 10, 1, 0};

// Takes Z, UTC, GMT, +08, +0800 or +08:00 from the front, and returns its seconds east.
std::optional<int> TakeUtcOffset(std::string_view& text);

// Reads times. One without an offset is in `zone`. One without a year is the latest whose minute
// is no more than a day after `written_seconds`.
class TimeParser {
 public:
  // `pattern` is as for strptime. Without one, any spelling that has only one meaning is read.
  TimeParser(TimeZone zone, std::string pattern);

  // kNoTime if the text is not a time.
  Instant Parse(std::string_view text, std::int64_t written_seconds) const {
    std::string_view seconds;
    return Parse(text, written_seconds, seconds);
  }
  // Also finds the seconds, with any fraction, where they follow a colon. Otherwise they are empty.
  Instant Parse(std::string_view text, std::int64_t written_seconds,
                std::string_view& seconds) const;
  // What to tell the user when it is not.
  std::string Complaint(std::string_view text) const;

  struct Reading;

 private:
  Instant ParseAny(std::string_view text, std::int64_t written_seconds,
                   std::string_view& seconds) const;
  Instant Resolve(Reading reading, std::int64_t written_seconds) const;
  std::optional<Reading> ReadByPattern(std::string_view text) const;

  TimeZone zone_;
  std::string pattern_;
};

}  // namespace spillway::records
