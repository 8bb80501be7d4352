#include "markup.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>

#include <fmt/core.h>

#include "printable.h"

namespace spillway::detail::page {
namespace {

// The length of the character that `text` starts with, or 0 if it is not UTF-8 or would disturb
// the text around it.
std::size_t ShowableBytes(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7FU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    code = code << 6 | (next & 0x3F);
  }
  constexpr std::array<char32_t, 5> kLeastOfLength = {0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  const bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return code < kLeastOfLength[length] || code > 0x10FFFF || is_surrogate || reorders ? 0 : length;
}

std::string_view EntityOr(std::string_view character) {
  if (character == "&") return "&amp;";
  if (character == "<") return "&lt;";
  if (character == ">") return "&gt;";
  if (character == "\"") return "&quot;";
  return character;
}

std::string Escaped(std::string_view text) {
  const std::string printable = Printable(text);
  std::string html;
  for (std::string_view rest = printable; !rest.empty();) {
    if (const std::size_t bytes = ShowableBytes(rest); bytes != 0) {
      html += EntityOr(rest.substr(0, bytes));
      rest.remove_prefix(bytes);
    } else {
      html += fmt::format("\\x{:02x}", static_cast<unsigned char>(rest[0]));
      rest.remove_prefix(1);
    }
  }
  return html;
}

}  // namespace

Attribute::Attribute(Literal name, std::string_view value)
    : html_(fmt::format(R"( {}="{}")", name.text, Escaped(value))) {}

Attribute::Attribute(Literal name, double value)
    : html_(fmt::format(R"( {}="{}")", name.text, std::round(value * 100) / 100)) {}

Markup::Markup(std::string_view text) : html_(Escaped(text)) {}

Markup& Markup::operator+=(const Markup& more) {
  html_ += more.html_;
  return *this;
}

Markup Element(Literal tag, std::initializer_list<Attribute> attributes, const Markup& content) {
  Markup element;
  std::string& html = element.html_;
  html.append("<").append(tag.text);
  for (const Attribute& attribute : attributes) html += attribute.html();
  html.append(">").append(content.html_).append("</").append(tag.text).append(">");
  return element;
}

}  // namespace spillway::detail::page
