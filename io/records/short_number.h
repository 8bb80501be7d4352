#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <spillway/decimal.h>
#include <spillway/detail/bytes.h>

namespace spillway::records {

// Up to eight digits: each byte is a digit's value, with the last digit in the top byte and zeros
// before the first.
class DigitWord {
 public:
  // From one to eight padded bytes.
  explicit DigitWord(std::string_view text)
      : digits_((detail::Load<std::uint64_t>(text.data()) ^ kOnes * '0')
                << (64 - 8 * text.size())) {}

  bool is_whole() const { return others() == 0; }

  // If one point is all that is not a digit, drops it and returns how many digits follow; else -1.
  int DropPoint() {
    const std::uint64_t marks = others();
    const int point_bit = std::countr_zero(marks) - 7;
    if ((digits_ >> point_bit & 0xFF) != ('.' ^ '0') || (marks & (marks - 1)) != 0) return -1;
    const std::uint64_t before_point = (std::uint64_t{1} << point_bit) - 1;
    digits_ = (digits_ & before_point) << 8 | (digits_ & ~before_point << 8);
    return 7 - point_bit / 8;
  }

  std::int64_t value() const {
    const std::uint64_t twos = (digits_ * 10 + (digits_ >> 8)) & 0x00FF00FF00FF00FF;
    const std::uint64_t fours = (twos * 100 + (twos >> 16)) & 0x0000FFFF0000FFFF;
    return static_cast<std::int64_t>((fours * 10000 + (fours >> 32)) & 0xFFFFFFFF);
  }

 private:
  static constexpr std::uint64_t kOnes = 0x0101010101010101;

  std::uint64_t others() const {
    return (digits_ | (digits_ + kOnes * (0x80 - 10))) & kOnes * 0x80;
  }

  std::uint64_t digits_;
};

// Reads the commonest numbers, up to eight padded bytes of digits and at most one point, without a
// branch on their length. Returns false for anything else.
inline bool ParseShortNumber(std::string_view text, Decimal& number) {
  if (text.size() - 1 >= 8) return false;
  DigitWord word(text);
  const int scale = word.is_whole() ? 0 : text.size() == 1 ? -1 : word.DropPoint();
  if (scale < 0) return false;
  number = Decimal(word.value(), scale);
  return true;
}

// The same for those that may have a minus sign, and up to 24 bytes if their digits fit a word.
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
      if (scale >= 0 || (scale = word.DropPoint()) < 0) return false;
      scale += static_cast<int>(text.size());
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
