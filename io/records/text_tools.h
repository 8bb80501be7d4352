// Small steps that the parsers share.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include <fmt/core.h>
#include <spillway/error.h>

#include "field_scan.h"

namespace spillway::records {

inline bool IsDigit(char byte) { return byte >= '0' && byte <= '9'; }
inline bool IsBlank(char byte) { return byte == ' ' || byte == '\t'; }

inline char LowerCase(char byte) {
  return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
}

inline bool EqualIgnoringCase(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, LowerCase, LowerCase);
}

// Without spaces, tabs and no-break spaces at either end.
inline std::string_view Trimmed(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  while (!text.empty() && (IsBlank(text.front()) || text.starts_with(kNoBreakSpace))) {
    text.remove_prefix(IsBlank(text.front()) ? 1 : kNoBreakSpace.size());
  }
  while (!text.empty() && (IsBlank(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(IsBlank(text.back()) ? 1 : kNoBreakSpace.size());
  }
  return text;
}

// Whether backslashes at the end of `before` escape the byte after it.
inline bool IsEscaped(std::string_view before) {
  return (before.size() - (before.find_last_not_of('\\') + 1)) % 2 == 1;
}

inline bool Consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

template <class Test>
std::string_view TakeWhile(std::string_view& text, Test test) {
  const std::string_view taken(text.begin(), std::ranges::find_if_not(text, test));
  text.remove_prefix(taken.size());
  return taken;
}

inline std::string_view TakeDigits(std::string_view& text) { return TakeWhile(text, IsDigit); }

// All up to the first `end`, which is dropped; without one, everything.
inline std::string_view TakeUntil(std::string_view& text, char end) {
  const std::string_view taken = text.substr(0, text.find(end));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

// The same, and faster, for text that is null or padded.
template <auto Find = detail::FindInPadded>
std::string_view TakePaddedUntil(std::string_view& text, char end) {
  const std::string_view taken(text.data(), Find(text, end));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

template <class Number>
std::optional<Number> WholeNumber(std::string_view text, int base = 10) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// For a message: in quotes, and cut short if it is long.
inline std::string Excerpt(std::string_view text) {
  constexpr std::size_t kMaxBytes = 60;
  return fmt::format("\"{}{}\"", text.substr(0, kMaxBytes), text.size() > kMaxBytes ? "..." : "");
}

template <class... Arguments>
[[noreturn]] void ThrowUsage(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  throw Error(ErrorCode::kUsage, fmt::format(message, std::forward<Arguments>(arguments)...));
}

}  // namespace spillway::records
