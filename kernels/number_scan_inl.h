// ScanNumbers of number_scan.h. Highway includes this once for each instruction set. It uses the
// compiler's own vectors, as Highway's baseline cannot see a word as bytes.
#if defined(SPILLWAY_NUMBER_SCAN_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SPILLWAY_NUMBER_SCAN_INL_H
#undef SPILLWAY_NUMBER_SCAN_INL_H
#else
#define SPILLWAY_NUMBER_SCAN_INL_H
#endif

#include <algorithm>
#include <array>
#include <cstring>

#include <hwy/highway.h>
#include <spillway/detail/digits.h>

#include "number_scan.h"

HWY_BEFORE_NAMESPACE();
namespace spillway::detail::HWY_NAMESPACE {

inline constexpr std::size_t kNumberLanes = std::clamp<std::size_t>(HWY_MAX_BYTES / 8, 2, 4);
template <class Lane>
using Lanes [[gnu::vector_size(8 * kNumberLanes)]] = Lane;
// A word for each number. As in a DigitWord, each byte is a digit's value, with the last on top.
using Words = Lanes<std::uint64_t>;

template <class Lane, class Vector>
HWY_INLINE Lanes<Lane> As(Vector vector) {
  return reinterpret_cast<Lanes<Lane>>(vector);
}

template <class Comparison>
HWY_INLINE Words Where(Comparison outcome) {
  return As<std::uint64_t>(outcome);
}

HWY_INLINE Words LoadWords(const std::uint64_t* from) {
  Words words;
  std::memcpy(&words, from, sizeof words);
  return words;
}

HWY_INLINE Words NonDigits(Words digits) { return Where(As<std::uint8_t>(digits) > 9); }

HWY_INLINE Words ValueOf(Words digits) {
  const auto twos = As<std::uint16_t>(digits) * (10 << 8 | 1) >> 8;
  const Words fours = As<std::uint64_t>(As<std::uint32_t>(twos) * (100 << 16 | 1) >> 16);
  return (As<std::uint64_t>(As<std::uint32_t>(fours << 32) * 10'000) + fours) >> 32;
}

// The mask of the bytes up to and with the first point, if there is one.
HWY_INLINE Words ThroughPoint(Words digits) {
  const Words points = Where(As<std::uint8_t>(digits) == ('.' ^ '0')) & kEachByte;
  return ((points << 8) - 1) & Where(points != 0);
}

HWY_INLINE Words SumOfBytes(Words bytes) {
  for (int shift = 32; shift >= 8; shift /= 2) bytes += bytes >> shift;
  return bytes & 0xFF;
}

HWY_INLINE Words ShortWholeNumbers(Words start, Words size) {
  const Words digits = (start ^ kEachByte * '0') << (-size * 8 & 63);
  const Words is_unread = Where((NonDigits(digits) | (8 - size) >> 63) != 0);
  return ValueOf(digits) << 8 | (Where(size == 0) & kNullWord) | is_unread;
}

// `end` has the last eight bytes of a longer text, and otherwise the same as `start`.
HWY_INLINE Words PlainNumbers(Words start, Words end, Words size) {
  const Words is_long = Where(As<std::int64_t>(size) > 8);
  const Words is_negative = Where((start & 0xFF) == '-');
  const Words sign_to_zero = is_negative & ('-' ^ '0');
  const Words gap_bits = -size * 8 & 63;
  const Words first = (start ^ kEachByte * '0' ^ sign_to_zero) << gap_bits;
  Words high = first & is_long;
  Words low = (first & ~is_long) | ((end ^ kEachByte * '0') & is_long);

  // The digits before the point move up to close its gap.
  const Words moving_low = ThroughPoint(low);
  const Words moving_high = ThroughPoint(high) | Where(moving_low != 0);
  low ^= (low ^ (low << 8 | high >> 56)) & moving_low;
  high ^= (high ^ high << 8) & moving_high;
  const Words has_point = Where(moving_high != 0);
  const Words places = SumOfBytes((~moving_low & kEachByte) + (~moving_high & kEachByte));

  const Words magnitude = ValueOf(high) * kNineDigits + ValueOf(low);
  const Words has_no_digit = Where(size + is_negative + has_point == 0);
  const Words faults =
      NonDigits(low) | NonDigits(high) | (16 - size) >> 63 | (has_no_digit & has_point);
  return ((magnitude ^ is_negative) - is_negative) << 8 | (places & has_point) |
         (has_no_digit & kNullWord) | Where(faults != 0);
}

template <NumberKind kKind>
bool ScanNumbersOf(const std::string_view* texts, std::span<const std::uint16_t> rows,
                   NumberWords& words) {
  std::array<std::uint64_t, kMaxScannedNumbers + kNumberLanes> starts, ends, sizes;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const std::string_view text = texts[rows[index]];
    const char* const data = LoadableData(text);
    sizes[index] = text.size();
    starts[index] = Load<std::uint64_t>(data);
    if constexpr (kKind == NumberKind::kPlain) {
      ends[index] = Load<std::uint64_t>(data + std::max<std::size_t>(text.size(), 8) - 8);
    }
  }
  // Nulls fill the last vector.
  std::fill_n(&sizes[rows.size()], kNumberLanes, 0);
  std::fill_n(&starts[rows.size()], kNumberLanes, kEachByte * '0');
  std::fill_n(&ends[rows.size()], kNumberLanes, 0);

  Words any_unread = {};
  for (std::size_t index = 0; index < rows.size(); index += kNumberLanes) {
    const Words start = LoadWords(&starts[index]);
    const Words size = LoadWords(&sizes[index]);
    const Words numbers = kKind == NumberKind::kPlain
                              ? PlainNumbers(start, LoadWords(&ends[index]), size)
                              : ShortWholeNumbers(start, size);
    any_unread |= Where(As<std::int64_t>(numbers) == kUnreadWord);
    std::memcpy(&words[index], &numbers, sizeof numbers);
  }
  for (std::size_t lane = 1; lane < kNumberLanes; ++lane) any_unread[0] |= any_unread[lane];
  return any_unread[0] == 0;
}

inline bool ScanNumbers(NumberKind kind, const std::string_view* texts,
                        std::span<const std::uint16_t> rows, NumberWords& words) {
  return kind == NumberKind::kPlain ? ScanNumbersOf<NumberKind::kPlain>(texts, rows, words)
                                    : ScanNumbersOf<NumberKind::kShortWhole>(texts, rows, words);
}

}  // namespace spillway::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
