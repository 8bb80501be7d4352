// Reads the decimal numbers of many rows at once, several to a vector.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace spillway::detail {

// An empty text is null in both.
enum class NumberKind : std::uint8_t {
  kShortWhole,  // Up to eight digits.
  kPlain,       // Up to 16 bytes: any minus sign, and digits with one point at most. "-" is null.
};

// A number is its digits, as an integer, times 256, plus how many of them follow the point.
inline constexpr std::int64_t kNullWord = 255;
inline constexpr std::int64_t kUnreadWord = -1;
inline constexpr std::size_t kMaxScannedNumbers = 256;
using NumberWords = std::array<std::int64_t, kMaxScannedNumbers>;

// Reads texts[rows[i]], which is empty or padded, into words[i]. Returns whether all of them were
// of that kind.
bool ScanNumbers(NumberKind kind, const std::string_view* texts,
                 std::span<const std::uint16_t> rows, NumberWords& words);

}  // namespace spillway::detail
