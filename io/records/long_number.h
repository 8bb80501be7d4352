#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <spillway/decimal.h>
#include <spillway/detail/digits.h>

namespace spillway::records {

// For numbers that are too long for ScanNumbers, as printed doubles are: 2 to 24 padded bytes of
// any minus sign, and digits with one point at most. Returns false for any other text, or if the
// digits do not fit a word.
inline bool ParseLongNumber(std::string_view text, Decimal& number) {
  if (text.size() - 2 >= 23) return false;
  const std::int64_t minus = text.front() == '-' ? 1 : 0;
  text.remove_prefix(static_cast<std::size_t>(minus));
  if (text == ".") return false;
  std::int64_t units = 0;
  int scale = -1;
  for (std::size_t bytes = (text.size() - 1) % 8 + 1; !text.empty(); bytes = 8) {
    detail::DigitWord word({text.data(), bytes});
    text.remove_prefix(bytes);
    std::int64_t factor = 100'000'000;
    if (!word.is_whole()) {
      if (scale >= 0) return false;
      scale = word.DropPoint() + static_cast<int>(text.size());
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
