#include "json_text.h"

#include <simdjson.h>

#include <optional>

#include "text_tools.h"

namespace spillway::records {
namespace {

constexpr std::string_view kEscapes = "\"\\/bfnrt";
constexpr std::string_view kEscaped = "\"\\/\b\f\n\r\t";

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

}  // namespace

std::string_view Unescaped(std::string_view text, Batch& batch) {
  if (text.find('\\') == text.npos) return text;
  char* const begin = batch.Allocate(text.size());
  char* to = begin;
  for (auto at = text.find('\\'); at != text.npos; at = text.find('\\')) {
    to = detail::Copy(to, text.substr(0, at));
    text.remove_prefix(at);
    if (const std::optional<std::uint32_t> unit = CodeUnit(text)) {
      to = TakeCodePoint(text, *unit, to);
      continue;
    }
    const std::size_t escape = text.size() > 1 ? kEscapes.find(text[1]) : text.npos;
    *to++ = escape != text.npos ? kEscaped[escape] : '\\';
    text.remove_prefix(escape != text.npos ? 2 : 1);
  }
  return {begin, detail::Copy(to, text)};
}

}  // namespace spillway::records
