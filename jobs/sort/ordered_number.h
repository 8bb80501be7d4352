#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace spillway::jobs {

// A number as sort -n reads it: blanks, a minus sign, digits, a point and digits, each optional.
// Whatever follows is ignored.
class OrderedNumber {
 public:
  // The first byte, before any flip: of zero, and of a number with a whole part of no digits.
  static constexpr std::size_t kZero = 0x80;
  static constexpr std::size_t kNoWholeDigits = kZero + 1;
  // The first byte counts up to so many.
  static constexpr std::size_t kMaxCountedDigits = 120;

  // Write touches at most this much more than the text's size.
  static constexpr std::size_t kExtraBytes = 10;

  explicit OrderedNumber(std::string_view text);

  // Writes bytes that sort as the numbers do, at any length, and of which none is the start of
  // another. Returns their end.
  char* Write(char* to, bool reverse) const;

  // For the line that the text begins: negative, zero or positive as it comes before, is, or comes
  // after the shortest spelling of the number. It is zero only for what AppendBareInteger restores.
  int CompareSpelling(std::string_view line) const;

 private:
  bool is_negative_ = false;
  std::string_view whole_;     // Without leading zeros.
  std::string_view fraction_;  // Without trailing zeros.
};

}  // namespace spillway::jobs
