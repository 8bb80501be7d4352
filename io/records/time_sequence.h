#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <spillway/detail/bytes.h>
#include <spillway/detail/digits.h>

#include "plain_text.h"
#include "time_parser.h"
#include "zone_rules.h"

namespace spillway::records {

// Reads times that tend to follow each other closely, as those of a log do. Of one that differs
// from the last only in its seconds, no more than those is read.
class TimeSequence {
 public:
  TimeSequence(const TimeParser& parser, std::int64_t written_seconds)
      : parser_(parser), written_seconds_(written_seconds) {}

  // As TimeParser::Parse. The text is empty or padded, and must outlive this object.
  [[gnu::always_inline]] Instant Read(std::string_view text) {
    if (text.empty()) return kNoTime;
    if (text.size() == known_.size() && FitsKnown(text)) {
      if (seconds_bytes_ == 0) return base_;
      const std::int64_t nanos = NanosInMinute(text.data() + seconds_begin_);
      if (nanos >= 0) return base_ + nanos;
    }
    return ReadAndLearn(text);
  }

 private:
  static constexpr std::size_t kPieces = 3;
  static constexpr std::size_t kMaxSecondsBytes = 12;

  bool FitsKnown(std::string_view text) const {
    Bytes difference = {};
    for (std::size_t piece = 0; piece < kPieces; ++piece) {
      const std::size_t at = piece * sizeof(Bytes);
      difference |= fixed_[piece] & (detail::Load<Bytes>(text.data() + at) ^
                                     detail::Load<Bytes>(known_.data() + at));
    }
    return !AnyMarked(difference);
  }

  // Negative if they are not digits, or are a leap second.
  std::int64_t NanosInMinute(const char* seconds) const {
    const auto digit = [&](std::size_t at) -> std::int64_t { return (seconds[at] ^ '0') & 0xFF; };
    if (digit(0) > 5 || digit(1) > 9) return -1;
    const std::int64_t whole = (10 * digit(0) + digit(1)) * kNanosPerSecond;
    if (seconds_bytes_ == 2) return whole;

    const std::size_t places = std::min<std::size_t>(seconds_bytes_ - 3, 8);
    const detail::DigitWord fraction({seconds + 3, places});
    const std::int64_t ninth = seconds_bytes_ == kMaxSecondsBytes ? digit(kMaxSecondsBytes - 1) : 0;
    if (!fraction.is_whole() || ninth > 9) return -1;
    return whole + fraction.value() * kNanosAtPlace[places - 1] + ninth;
  }

  // All of a minute that a zone's clocks skip is one instant, so a time in a minute's first second
  // does not show how the others are read.
  static bool StandsForItsMinute(Instant time, std::string_view seconds) {
    const std::int64_t whole = time % kNanosPerMinute / kNanosPerSecond;
    return time >= kWholeMinutesSince && !seconds.empty() && seconds.size() <= kMaxSecondsBytes &&
           whole != 0 && whole == 10 * (seconds[0] - '0') + (seconds[1] - '0');
  }

  Instant ReadAndLearn(std::string_view text) {
    std::string_view seconds;
    const Instant time = parser_.Parse(text, written_seconds_, seconds);
    if (text.size() > sizeof fixed_) return time;
    const bool varies = StandsForItsMinute(time, seconds);
    known_ = text;
    base_ = varies ? time - time % kNanosPerMinute : time;
    seconds_begin_ = varies ? static_cast<std::size_t>(seconds.data() - text.data()) : 0;
    seconds_bytes_ = varies ? seconds.size() : 0;

    const auto each = [](std::size_t number) {
      return Bytes{} + static_cast<std::uint8_t>(number);
    };
    Bytes places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    for (Bytes& fixed : fixed_) {
      const Bytes in_seconds = places - each(seconds_begin_);
      const auto is_digit = (in_seconds < each(seconds_bytes_)) & (in_seconds != 2);
      fixed = reinterpret_cast<Bytes>((places < each(text.size())) & ~is_digit);
      places += sizeof(Bytes);
    }
    return time;
  }

  const TimeParser& parser_;
  std::int64_t written_seconds_;

  // The last text that was read whole, and the bytes in which another must agree with it.
  std::string_view known_;
  std::array<Bytes, kPieces> fixed_ = {};
  std::size_t seconds_begin_ = 0;
  std::size_t seconds_bytes_ = 0;  // With any fraction; or zero if they must agree too.
  Instant base_ = kNoTime;         // Without those seconds.
};

}  // namespace spillway::records
