// Zero is one byte. Any other number is the count of digits before its point, then its significant
// digits, two to a byte, then a half byte of 0. A negative one has every bit flipped.
#include "ordered_number.h"

#include <algorithm>

#include "key_definition.h"

namespace spillway::jobs {
namespace {

constexpr unsigned kZero = 0x80;
// From this many digits on, four more bytes give the count. A line has less than 2^32 bytes.
constexpr std::size_t kLongCount = 0xFF - (kZero + 1);

bool IsDigit(char byte) { return byte >= '0' && byte <= '9'; }

struct Decimal {
  bool is_negative = false;
  std::string_view whole;     // Without leading zeros.
  std::string_view fraction;  // Without trailing zeros.
};

Decimal ParseDecimal(std::string_view text) {
  const char* at = text.begin();
  const auto take_one = [&](char byte) { return at != text.end() && *at == byte && ++at; };
  const auto take_digits = [&] {
    const char* const begin = at;
    while (at != text.end() && IsDigit(*at)) ++at;
    return std::string_view(begin, at);
  };
  Decimal number;
  while (at != text.end() && IsBlank(*at)) ++at;
  number.is_negative = take_one('-');
  while (take_one('0')) {
  }
  number.whole = take_digits();
  if (take_one('.')) number.fraction = take_digits();
  while (number.fraction.ends_with('0')) number.fraction.remove_suffix(1);
  return number;
}

}  // namespace

char* WriteOrderedNumber(char* to, std::string_view text, bool reverse) {
  const auto [is_negative, whole, fraction] = ParseDecimal(text);
  const bool is_zero = whole.empty() && fraction.empty();
  const std::size_t flip = reverse != (is_negative && !is_zero) ? 0xFF : 0;
  const auto write = [&](std::size_t byte) { *to++ = static_cast<char>(byte ^ flip); };
  if (is_zero) {
    write(kZero);
    return to;
  }

  write(kZero + 1 + std::min(whole.size(), kLongCount));
  if (whole.size() >= kLongCount) {
    for (const int shift : {24, 16, 8, 0}) write(whole.size() >> shift);
  }
  std::size_t waiting = 0;  // The high half of a byte.
  for (const std::string_view digits : {whole, fraction}) {
    for (const char digit : digits) {
      const auto half = static_cast<std::size_t>(digit - '0') + 1;
      if (waiting != 0) write(waiting | half);
      waiting = waiting != 0 ? 0 : half << 4;
    }
  }
  write(waiting);
  return to;
}

}  // namespace spillway::jobs
