#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <spillway/decimal.h>
#include <spillway/detail/bytes.h>

namespace spillway::records {

// Reads the commonest numbers, up to eight padded bytes of digits and at most one point, without a
// branch on their length. Returns false for anything else.
inline bool ParseShortNumber(std::string_view text, Decimal& number) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  if (text.size() - 1 >= 8) return false;
  // Each byte is a digit's value, with the last digit in the top byte and zeros before the first.
  std::uint64_t digits = (detail::Load<std::uint64_t>(text.data()) ^ kOnes * '0')
                         << (64 - 8 * text.size());
  const std::uint64_t others = (digits | (digits + kOnes * (0x80 - 10))) & kOnes * 0x80;
  int scale = 0;
  if (others != 0) {
    const int point_bit = std::countr_zero(others) - 7;
    const bool is_point = (digits >> point_bit & 0xFF) == ('.' ^ '0');
    if (!is_point || (others & (others - 1)) != 0 || text.size() == 1) return false;
    const std::uint64_t before_point = (std::uint64_t{1} << point_bit) - 1;
    digits = (digits & before_point) << 8 | (digits & ~before_point << 8);
    scale = 7 - point_bit / 8;
  }
  digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
  digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
  digits = (digits * 10000 + (digits >> 32)) & 0xFFFFFFFF;
  number = Decimal(static_cast<std::int64_t>(digits), scale);
  return true;
}

}  // namespace spillway::records
