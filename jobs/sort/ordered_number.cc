// Zero is one byte. Any other number is a size, its whole part, the digits of its fraction, two to
// a byte, and a half byte of 0. The whole part is in binary, without leading zero bytes, or if it
// is too long for that, a count of digits and those digits. A negative number has every bit
// flipped.
#include "ordered_number.h"

#include <endian.h>

#include <bit>
#include <cstring>

#include <spillway/scan.h>
#include <spillway/text.h>

#include "key_definition.h"

namespace spillway::jobs {
namespace {

constexpr std::uint64_t kZero = 0x80;
constexpr std::uint64_t kNoWholeBytes = kZero + 1;
constexpr std::uint64_t kLongWhole = kNoWholeBytes + sizeof(std::uint64_t) + 1;
constexpr std::size_t kMaxBinaryDigits = 19;

bool IsDigit(char byte) { return byte >= '0' && byte <= '9'; }

// Writes the last 0 to 8 bytes of `number`, the highest first, and touches 8.
char* WriteLowBytes(char* to, std::uint64_t number, std::size_t bytes) {
  const std::uint64_t word = htobe64(std::rotr(number, static_cast<int>(8 * bytes)));
  std::memcpy(to, &word, sizeof word);
  return to + bytes;
}

char* WriteWhole(char* to, std::uint64_t whole, std::uint64_t flip) {
  const std::size_t bytes = (std::bit_width(whole) + 7) / 8;
  *to = static_cast<char>((kNoWholeBytes + bytes) ^ flip);
  return WriteLowBytes(to + 1, whole ^ flip, bytes);
}

char* WriteHalfBytes(char* to, std::string_view first, std::string_view second,
                     std::uint64_t flip) {
  std::uint64_t waiting = 0;  // The high half of a byte.
  for (const std::string_view digits : {first, second}) {
    for (const char digit : digits) {
      const auto half = static_cast<std::uint64_t>(digit - '0') + 1;
      if (waiting != 0) *to++ = static_cast<char>((waiting | half) ^ flip);
      waiting = waiting != 0 ? 0 : half << 4;
    }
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
  std::uint64_t value = 0;
  for (; at != text.end() && IsDigit(*at); ++at)
    value = 10 * value + static_cast<unsigned>(*at - '0');
  whole_ = {whole, at};
  whole_value_ = value;

  if (at == text.end() || *at != '.') return;
  const char* const fraction = ++at;
  while (at != text.end() && IsDigit(*at)) ++at;
  fraction_ = {fraction, at};
  while (fraction_.ends_with('0')) fraction_.remove_suffix(1);
}

char* OrderedNumber::Write(char* to, bool reverse) const {
  if (whole_.empty() && fraction_.empty()) return WriteLowBytes(to, reverse ? ~kZero : kZero, 1);
  const std::uint64_t flip = -std::uint64_t{reverse != is_negative_};
  if (whole_.size() > kMaxBinaryDigits) {
    // A line has less than 2^32 bytes.
    to = WriteLowBytes(to, (kLongWhole << 32 | whole_.size()) ^ flip, 5);
    return WriteHalfBytes(to, whole_, fraction_, flip);
  }
  to = WriteWhole(to, whole_value_, flip);
  return fraction_.empty() ? WriteLowBytes(to, flip, 1) : WriteHalfBytes(to, {}, fraction_, flip);
}

char* OrderedNumber::TryWriteInteger(std::string_view text, char* to, bool reverse) {
  const bool is_negative = *text.data() == '-';
  const std::string_view digits(text.data() + int{is_negative}, text.size() - int{is_negative});
  std::int64_t whole = 0;
  if (!ParsePaddedDigits(digits, whole) || digits[0] == '0') return nullptr;
  const std::uint64_t flip = -std::uint64_t{reverse != is_negative};
  return WriteLowBytes(WriteWhole(to, whole, flip), flip, 1);
}

// Blanks and leading zeros sort before any other start that the number can have. Without a whole
// part that does not hold, so those spellings are all on one side.
int OrderedNumber::CompareSpelling(std::string_view line) const {
  if (whole_.empty() || whole_.begin() != line.begin() + std::size_t{is_negative_}) return -1;
  return whole_.end() == line.end() && whole_.size() <= kMaxBinaryDigits ? 0 : 1;
}

void OrderedNumber::AppendInteger(std::string_view bytes, bool reverse, ByteBuffer& out) {
  const bool is_flipped = static_cast<std::uint8_t>(bytes[0]) < kZero;
  const std::uint64_t flip = -std::uint64_t{is_flipped};
  const std::uint64_t whole_bytes = static_cast<std::uint8_t>(bytes[0] ^ flip) - kNoWholeBytes;
  std::uint64_t word = 0;
  std::memcpy(&word, bytes.data() + 1, sizeof word);
  const std::uint64_t value = (be64toh(word) ^ flip) >> (64 - 8 * whole_bytes);
  if (is_flipped != reverse) out.Append('-');
  AppendText(out, value);
}

}  // namespace spillway::jobs
