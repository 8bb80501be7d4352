// An OrderedNumber's bytes from and to a line that is just an integer, spelled the usual way. Each
// takes 16 digits at a time.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include <spillway/byte_buffer.h>

#include "ordered_number.h"

namespace spillway::jobs {

using Digits = std::uint8_t __attribute__((vector_size(16)));
using DigitPairs = std::uint16_t __attribute__((vector_size(16)));
using PackedDigits = std::uint8_t __attribute__((vector_size(8)));

inline constexpr std::size_t kBareIntegerReach = 1 + sizeof(Digits);

// Returns the end of what it has written, or null for any other text or more than 16 digits. It
// reads kBareIntegerReach bytes, and touches OrderedNumber::kExtraBytes.
inline char* TryWriteBareInteger(std::string_view text, char* to, bool reverse) {
  static constexpr auto kMasks = [] {
    std::array<std::uint8_t, 2 * sizeof(Digits)> masks{};
    std::fill_n(masks.begin(), sizeof(Digits), 0xFF);
    return masks;
  }();
  const std::size_t sign_bytes = *text.data() == '-' ? 1 : 0;
  const std::size_t count = text.size() - sign_bytes;
  if (count - 1 >= sizeof(Digits) || text[sign_bytes] == '0') return nullptr;
  Digits digits, mask;
  std::memcpy(&digits, text.data() + sign_bytes, sizeof digits);
  std::memcpy(&mask, &kMasks[sizeof mask - count], sizeof mask);
  digits = (digits - '0') & mask;
  const auto faults = std::bit_cast<std::array<std::uint64_t, 2>>(digits > 9);
  if ((faults[0] | faults[1]) != 0) return nullptr;

  const auto pairs = std::bit_cast<DigitPairs>(digits - mask);
  const auto packed = __builtin_convertvector(pairs << 4 | pairs >> 8, PackedDigits);
  const std::uint64_t flip = -(sign_bytes ^ std::size_t{reverse});
  const std::uint64_t word = std::bit_cast<std::uint64_t>(packed) ^ flip;
  to[0] = static_cast<char>((OrderedNumber::kNoWholeDigits + count) ^ flip);
  std::memcpy(to + 1, &word, sizeof word);
  to[1 + sizeof word] = static_cast<char>(flip);
  return to + 2 + count / 2;
}

// `bytes` is padded.
inline void AppendBareInteger(std::string_view bytes, bool reverse, ByteBuffer& out) {
  const bool is_flipped = static_cast<std::uint8_t>(bytes[0]) < OrderedNumber::kZero;
  const std::uint64_t flip = -std::uint64_t{is_flipped};
  const std::size_t count =
      static_cast<std::uint8_t>(bytes[0] ^ flip) - OrderedNumber::kNoWholeDigits;
  char* to = out.Reserve(count + kBareIntegerReach);
  *to = '-';
  to += is_flipped != reverse ? 1 : 0;
  for (std::size_t done = 0; done < count; done += sizeof(Digits)) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + 1 + done / 2, sizeof word);
    const auto both = __builtin_convertvector(std::bit_cast<PackedDigits>(word ^ flip), DigitPairs);
    const Digits digits = std::bit_cast<Digits>((both >> 4 | both << 8) & 0x0F0F) + ('0' - 1);
    std::memcpy(to + done, &digits, sizeof digits);
  }
  out.SetEnd(to + count);
}

}  // namespace spillway::jobs
