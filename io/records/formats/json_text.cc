#include "json_text.h"

#include <simdjson.h>

#include <array>
#include <optional>

#include "field_scan.h"
#include "text_tools.h"

namespace spillway::records {
namespace {

// The byte that each one stands for after a backslash, or zero.
constexpr auto kEscaped = [] {
  constexpr std::string_view kFrom = "\"\\/bfnrt", kTo = "\"\\/\b\f\n\r\t";
  std::array<char, 256> bytes{};
  for (std::size_t at = 0; at < kFrom.size(); ++at) bytes[kFrom[at] & 0xFF] = kTo[at];
  return bytes;
}();

// The number in a \uXXXX at the front of the text.
std::optional<std::uint32_t> CodeUnit(std::string_view text) {
  if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
  return WholeNumber<std::uint32_t>(text.substr(2, 4), 16);
}

char* TakeCodePoint(std::string_view& text, std::uint32_t point, char* to) {
  text.remove_prefix(6);
  if (point >> 7 == 0xDC80 >> 7) return detail::Store(to, static_cast<char>(point));
  if (const auto low = CodeUnit(text);
      point >> 10 == 0xD800 >> 10 && low && *low >> 10 == 0xDC00 >> 10) {
    point = 0x10000 + ((point & 0x3FF) << 10 | (*low & 0x3FF));
    text.remove_prefix(6);
  }
  return to + simdjson::builtin::jsoncharutils::codepoint_to_utf8(
                  point, reinterpret_cast<std::uint8_t*>(to));
}

// Escapes come in bursts, so the bytes after one are taken without a branch on them. Stops before
// an escape that is not of two bytes.
char* TakeBurst(std::string_view& text, char* to) {
  constexpr std::size_t kBurstBytes = 48;
  unsigned is_escaped = 0;
  std::size_t taken = 0;
  for (const char byte : text.substr(0, kBurstBytes)) {
    const char meant = kEscaped[byte & 0xFF];
    if ((is_escaped & unsigned{meant == 0}) != 0) break;
    *to = static_cast<char>(byte ^ ((byte ^ meant) & -static_cast<int>(is_escaped)));
    is_escaped = unsigned{byte == '\\'} & ~is_escaped;
    to += 1 - is_escaped;
    ++taken;
  }
  text.remove_prefix(taken - is_escaped);
  return to;
}

}  // namespace

std::string_view Unescaped(std::string_view text, Batch& batch) {
  if (text.empty()) return text;
  char* const begin = batch.Allocate(text.size());
  if (char* const end = detail::DropEscapes(text, '\\', begin)) return {begin, end};
  char* to = begin;
  for (auto at = text.find('\\'); at != text.npos; at = text.find('\\')) {
    to = detail::Copy(to, text.substr(0, at));
    text.remove_prefix(at);
    if (text.size() > 1 && kEscaped[text[1] & 0xFF] != 0) {
      to = TakeBurst(text, to);
    } else if (const std::optional<std::uint32_t> unit = CodeUnit(text)) {
      to = TakeCodePoint(text, *unit, to);
    } else {
      *to++ = '\\';
      text.remove_prefix(1);
    }
  }
  return {begin, detail::Copy(to, text)};
}

}  // namespace spillway::records
