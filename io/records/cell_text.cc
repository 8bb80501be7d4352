#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <cstddef>

#include <spillway/cell_text.h>
#include <spillway/decimal.h>

#include "formats/cells.h"
#include "printable.h"
#include "record_file.h"

namespace spillway {
namespace {

// Appends the text, but calls `escape` for the front of it at each byte that passes the test.
template <class Test, class Escape>
void AppendEscaped(ByteBuffer& out, std::string_view text, Test needs_look, Escape escape) {
  for (;;) {
    out.Append(records::TakeWhile(text, [&](char byte) { return !needs_look(byte); }));
    if (text.empty()) return;
    text.remove_prefix(escape(text));
  }
}

bool WouldRunAsFormula(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \n");
  return first != text.npos && std::string_view("=+-@\t\r").contains(text[first]) &&
         !Decimal::LooksLikeOne(text);
}

}  // namespace

void AppendTsvCell(ByteBuffer& out, std::string_view text) {
  // A reader drops NULs and a byte-order mark from the start of a line.
  const bool needs_quotes = records::IsQuoted(records::Trimmed(text)) || text.starts_with('\0') ||
                            text.starts_with(records::kByteOrderMark);
  if (needs_quotes) out.Append('"');
  AppendEscaped(
      out, text, [](char byte) { return byte <= '\r' || byte == '\\' || byte == '"'; },
      [&](std::string_view rest) {
        const std::size_t escape = records::kTsvEscaped.find(rest[0]);
        if (escape != rest.npos && (rest[0] != '\\' || records::TsvEscapeAt(rest))) {
          out.Append(records::kTsvEscapes[escape]);
        } else {
          out.Append(needs_quotes && rest[0] == '"' ? "\"\"" : rest.substr(0, 1));
        }
        return 1;
      });
  if (needs_quotes) out.Append('"');
}

void AppendCsvCell(ByteBuffer& out, std::string_view text, bool guards_formulas) {
  // Where a spreadsheet splits at semicolons or tabs, a formula could follow one.
  const bool needs_quotes = std::ranges::any_of(text, [](char byte) {
    return byte == ',' || byte == '"' || byte == '\n' || byte == '\r' || byte == ';' ||
           byte == '\t';
  });
  if (needs_quotes) out.Append('"');
  if (guards_formulas && WouldRunAsFormula(text)) out.Append('\'');
  if (!needs_quotes) return out.Append(text);
  AppendEscaped(
      out, text, [](char byte) { return byte == '"'; },
      [&](std::string_view) {
        out.Append("\"\"");
        return 1;
      });
  out.Append('"');
}

void AppendJsonString(ByteBuffer& out, std::string_view text) {
  const auto needs_look = [](char byte) {
    return static_cast<signed char>(byte) < ' ' || byte == '"' || byte == '\\' || byte == '\x7F';
  };
  out.Append('"');
  AppendEscaped(out, text, needs_look, [&](std::string_view rest) -> std::size_t {
    const auto byte = static_cast<unsigned char>(rest[0]);
    const std::string_view character = rest.substr(0, std::countl_one(byte));
    if (!character.empty() && simdjson::validate_utf8(character)) {
      out.Append(character);
      return character.size();
    }
    const std::size_t escape = std::string_view("\"\\\n\r\t").find(rest[0]);
    out.Append(escape != rest.npos ? fmt::format("\\{}", "\"\\nrt"[escape])
                                   : fmt::format("\\u{}{:02x}", byte < 0x80 ? "00" : "dc", byte));
    return 1;
  });
  out.Append('"');
}

void AppendPrintable(ByteBuffer& out, std::string_view text) {
  out.Append(detail::Printable(text));
}

}  // namespace spillway
