// Whole numbers to text and back, eight digits at a time.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include <spillway/detail/bytes.h>

namespace spillway::detail {

inline constexpr std::uint64_t kEachByte = 0x0101010101010101;
inline constexpr std::uint64_t kNineDigits = 100'000'000;

// The digits of a number below 10^8, with leading zeros, as values from 0 to 9 in memory order.
inline std::uint64_t EightDigits(std::uint64_t number) {
  // Each step divides every lane, and puts the remainder in the lane's upper half.
  const std::uint64_t myriads = number * 109'951'163 >> 40;
  const std::uint64_t fours = myriads | (number - myriads * 10'000) << 32;
  const std::uint64_t hundreds = fours * 10'486 >> 20 & 0x7F'0000007F;
  const std::uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
  const std::uint64_t tens = twos * 103 >> 10 & 0x000F'000F'000F'000F;
  return tens | (twos - tens * 10) << 8;
}

inline char* WriteLaterDigits(char* to, std::uint64_t number) {
  return Store(to, EightDigits(number) | kEachByte * '0');
}

inline char* WriteFirstDigits(char* to, std::uint64_t number) {
  const std::uint64_t digits = EightDigits(number);
  const int zeros = std::countr_zero(digits | std::uint64_t{1} << 56) / 8;
  Store(to, (digits | kEachByte * '0') >> 8 * zeros);
  return to + 8 - zeros;
}

// Needs room for 20 digits. Up to eight take no branch on their number.
inline char* WriteWholeNumber(char* to, std::uint64_t number) {
  if (number < kNineDigits) return WriteFirstDigits(to, number);
  const std::uint64_t high = number / kNineDigits;
  to = high < kNineDigits
           ? WriteFirstDigits(to, high)
           : WriteLaterDigits(WriteFirstDigits(to, high / kNineDigits), high % kNineDigits);
  return WriteLaterDigits(to, number % kNineDigits);
}

// Up to eight digits: each byte is a digit's value, with the last digit in the top byte and zeros
// before the first.
class DigitWord {
 public:
  // From one to eight padded bytes.
  explicit DigitWord(std::string_view text)
      : digits_((Load<std::uint64_t>(text.data()) ^ kEachByte * '0') << (64 - 8 * text.size())) {}

  bool is_whole() const { return others() == 0; }

  // Drops the first byte that is not a digit, if that is a point, and returns how many follow it.
  int DropPoint() {
    const std::uint64_t point = (others() & -others()) >> 7;
    if (point == 0 || (digits_ & point * 0xFF) != point * ('.' ^ '0')) return 0;
    const std::uint64_t before = point - 1;
    digits_ = (digits_ & before) << 8 | (digits_ & ~(before | point * 0xFF));
    return std::countl_zero(point) / 8;
  }

  std::int64_t value() const {
    // Each step adds every lane, times a power of ten, to the next.
    const std::uint64_t twos = digits_ * (10 << 8 | 1) >> 8 & 0x00FF00FF00FF00FF;
    const std::uint64_t fours = twos * (100 << 16 | 1) >> 16 & 0x0000FFFF0000FFFF;
    return static_cast<std::int64_t>(fours * (std::uint64_t{10'000} << 32 | 1) >> 32);
  }

 private:
  std::uint64_t others() const {
    return (digits_ | (digits_ + kEachByte * (0x80 - 10))) & kEachByte * 0x80;
  }

  std::uint64_t digits_;
};

}  // namespace spillway::detail
