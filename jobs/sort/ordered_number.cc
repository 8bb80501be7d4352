// Zero is one byte. Any other number is the count of its whole part's digits, then all its digits,
// each plus one and two to a byte, and a half byte of 0. A count that is too large for one byte
// follows it in four. A negative number has every bit flipped.
#include "ordered_number.h"

#include <algorithm>
#include <utility>

#include "key_definition.h"

namespace spillway::jobs {
namespace {

bool IsDigit(char byte) { return byte >= '0' && byte <= '9'; }

char* WriteHalfBytes(char* to, std::string_view first, std::string_view second, unsigned flip) {
  const auto half = [](char digit) { return static_cast<unsigned>(digit - '0') + 1; };
  unsigned waiting = 0;  // The high half of a byte.
  for (std::string_view digits : {first, second}) {
    if (waiting != 0 && !digits.empty()) {
      *to++ = static_cast<char>((std::exchange(waiting, 0) | half(digits.front())) ^ flip);
      digits.remove_prefix(1);
    }
    for (; digits.size() >= 2; digits.remove_prefix(2)) {
      *to++ = static_cast<char>((half(digits[0]) << 4 | half(digits[1])) ^ flip);
    }
    if (!digits.empty()) waiting = half(digits.front()) << 4;
  }
  *to = static_cast<char>(waiting ^ flip);
  return to + 1;
}

}  // namespace

OrderedNumber::OrderedNumber(std::string_view text) {
  const char* at = text.begin();
  while (at != text.end() && IsBlank(*at)) ++at;
  is_negative_ = at != text.end() && *at == '-';
  at += std::size_t{is_negative_};
  while (at != text.end() && *at == '0') ++at;

  const char* const whole = at;
  while (at != text.end() && IsDigit(*at)) ++at;
  whole_ = {whole, at};

  if (at == text.end() || *at != '.') return;
  const char* const fraction = ++at;
  while (at != text.end() && IsDigit(*at)) ++at;
  fraction_ = {fraction, at};
  while (fraction_.ends_with('0')) fraction_.remove_suffix(1);
}

char* OrderedNumber::Write(char* to, bool reverse) const {
  const bool is_zero = whole_.empty() && fraction_.empty();
  const unsigned flip = reverse != (is_negative_ && !is_zero) ? 0xFF : 0;
  const auto write = [&](std::size_t byte) { *to++ = static_cast<char>(byte ^ flip); };
  write(is_zero ? kZero : kNoWholeDigits + std::min(whole_.size(), kMaxCountedDigits + 1));
  if (is_zero) return to;
  if (whole_.size() > kMaxCountedDigits) {
    // A line has less than 2^32 bytes.
    for (int shift = 24; shift >= 0; shift -= 8) write(whole_.size() >> shift);
  }
  return WriteHalfBytes(to, whole_, fraction_, flip);
}

// Blanks and leading zeros sort before any other start that the number can have. Without a whole
// part that does not hold, so those spellings are all on one side.
int OrderedNumber::CompareSpelling(std::string_view line) const {
  if (whole_.empty() || whole_.begin() != line.begin() + std::size_t{is_negative_}) return -1;
  return whole_.end() == line.end() && whole_.size() <= kMaxCountedDigits ? 0 : 1;
}

}  // namespace spillway::jobs
