#pragma once

#include <bit>
#include <cstdint>

#include <spillway/detail/bytes.h>

namespace spillway::detail {

// The digits of a number below 10^8, with leading zeros, as values from 0 to 9 in memory order.
inline std::uint64_t EightDigits(std::uint64_t number) {
  // Each step divides every lane, and puts the remainder in the lane's upper half.
  const std::uint64_t fours = number / 10'000 | number % 10'000 << 32;
  const std::uint64_t hundreds = fours * 10'486 >> 20 & 0x7F'0000007F;
  const std::uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
  const std::uint64_t tens = twos * 103 >> 10 & 0x000F'000F'000F'000F;
  return tens | (twos - tens * 10) << 8;
}

// Needs room for 20 digits. Up to eight take no branch on their number.
inline char* WriteWholeNumber(char* to, std::uint64_t number) {
  constexpr std::uint64_t kNineDigits = 100'000'000;
  constexpr std::uint64_t kZeroCharacters = 0x3030'3030'3030'3030;
  if (number >= kNineDigits) {
    return Store(WriteWholeNumber(to, number / kNineDigits),
                 EightDigits(number % kNineDigits) | kZeroCharacters);
  }
  const std::uint64_t digits = EightDigits(number);
  const int zeros = std::countr_zero(digits | std::uint64_t{1} << 56) / 8;
  Store(to, (digits | kZeroCharacters) >> 8 * zeros);
  return to + 8 - zeros;
}

}  // namespace spillway::detail
