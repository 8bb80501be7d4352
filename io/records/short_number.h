#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <spillway/decimal.h>
#include <spillway/detail/digits.h>
#include <spillway/scan.h>

namespace spillway::records {

using detail::DigitWord;

// An empty text may have no bytes to load.
inline const char* LoadableData(std::string_view text) {
  const char* zeros = "0000000000000000";
  asm("" : "+r"(zeros));  // Or g++ takes a branch, to work out the empty case ahead.
  return text.empty() ? zeros : text.data();
}

// Each of these takes text that is empty or padded, and returns false if it is not of its
// kind. `number` may then be anything.

// The commonest numbers: one to eight digits, or nothing for null. It takes no branch.
inline bool ParseShortNumber(std::string_view text, Decimal& number) {
  const DigitWord word({LoadableData(text), (text.size() - 1) % 8 + 1});
  const std::int64_t null = Decimal().words()[0] & -std::int64_t{text.empty()};
  number = Decimal::FromWords(Decimal::FromShort(word.value()).words()[0] | null, 0);
  return int{text.size() <= 8} + int{word.is_whole()} == 2;
}

// One to 16 digits, likewise.
inline bool ParseLongNumber(std::string_view text, Decimal& number) {
  std::int64_t units = 0;
  const bool is_whole = ParsePaddedDigits({LoadableData(text), text.size()}, units);
  number = Decimal::FromShort(units);
  return is_whole;
}

// Any minus sign, and then up to 16 digits and points, of which one at most is a point. It takes
// no branch either. Nothing, or the sign alone, is null.
inline bool ParseMediumNumber(std::string_view text, Decimal& number) {
  const char* const data = LoadableData(text);
  const std::int64_t minus = *data == '-' ? 1 : 0;
  const std::size_t bytes = text.size() - static_cast<std::size_t>(minus);
  const std::size_t low_bytes = (bytes - 1) % 8 + 1;
  const bool is_long = bytes > 8;
  // The first word is the one with fewer than eight, and a short number has only that.
  DigitWord first({data + minus, low_bytes});
  DigitWord second({data + minus + low_bytes, 8});
  second.ClearUnless(is_long);
  const DigitWord::Point first_point = first.DropPoint();
  const DigitWord::Point second_point = second.DropPoint();
  static constexpr std::array<std::int64_t, 3> kFactors = {1, 100'000'000, 10'000'000};
  const std::int64_t units =
      first.value() * kFactors[is_long + second_point.count] + second.value();
  const int points = first_point.count + second_point.count;
  const int scale = first_point.places + second_point.places + (first_point.count & is_long) * 8;
  const std::int64_t keep = -std::int64_t{bytes != 0};
  const std::int64_t word = Decimal((units ^ -minus) + minus, scale).words()[0];
  number = Decimal::FromWords((word & keep) | (Decimal().words()[0] & ~keep), 0);
  const bool is_number = first.is_whole() & second.is_whole() & (points <= 1) & (bytes <= 16) &
                         (bytes > static_cast<std::size_t>(points));
  return is_number | (bytes == 0);
}

// Up to 24 bytes of the same, if their digits fit a word.
inline bool ParsePlainNumber(std::string_view text, Decimal& number) {
  if (text.size() - 2 >= 23) return false;
  const std::int64_t minus = text.front() == '-' ? 1 : 0;
  text.remove_prefix(static_cast<std::size_t>(minus));
  if (text == ".") return false;
  std::int64_t units = 0;
  int scale = -1;
  for (std::size_t bytes = (text.size() - 1) % 8 + 1; !text.empty(); bytes = 8) {
    DigitWord word({text.data(), bytes});
    text.remove_prefix(bytes);
    std::int64_t factor = 100'000'000;
    if (!word.is_whole()) {
      if (scale >= 0) return false;
      scale = word.DropPoint().places + static_cast<int>(text.size());
      if (!word.is_whole()) return false;
      factor /= 10;
    }
    if (__builtin_mul_overflow(units, factor, &units) ||
        __builtin_add_overflow(units, word.value(), &units)) {
      return false;
    }
  }
  number = Decimal((units ^ -minus) + minus, std::max(scale, 0));
  return true;
}

}  // namespace spillway::records
