#pragma once

#include <cstddef>
#include <string_view>

namespace spillway::jobs {

// An encoding is at most this much longer than its text.
inline constexpr std::size_t kOrderedNumberExtraBytes = 6;

// Reads a number as sort -n does: blanks, a minus sign, digits, a point and digits, each optional,
// and ignores the rest. Writes bytes that sort as the numbers do, at any length, and of which none
// is the start of another. Returns their end.
char* WriteOrderedNumber(char* to, std::string_view text, bool reverse);

}  // namespace spillway::jobs
