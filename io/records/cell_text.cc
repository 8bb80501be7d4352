// Each writer first copies the text as it is, and keeps that if no byte in it needs a closer look.
#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <cstddef>

#include <spillway/cell_text.h>
#include <spillway/decimal.h>

#include "formats/cells.h"
#include "plain_text.h"
#include "printable.h"
#include "record_file.h"

namespace spillway {
namespace {

using records::Bytes;
using records::CopyIfPlain;

constexpr auto kMayMatterInTsv = [](Bytes bytes) {
  return (bytes <= '\r') | (bytes == '"') | (bytes == '\\');
};
// Where a spreadsheet splits at semicolons or tabs, a formula could follow one.
constexpr auto kNeedsCsvQuotes = [](Bytes bytes) {
  return (bytes == ',') | (bytes == '"') | (bytes == '\n') | (bytes == '\r') | (bytes == ';') |
         (bytes == '\t');
};
constexpr auto kNeedsJsonEscape = [](Bytes bytes) {
  return (bytes < ' ') | (bytes == '"') | (bytes == '\\') | (bytes == 0x7F);
};
constexpr auto kMayMatterInJson = [](Bytes bytes) {
  return (bytes - ' ' >= 0x7F - ' ') | (bytes == '"') | (bytes == '\\');
};

// Appends the text, but calls `escape` for the front of it at each byte that the test finds.
void AppendEscaped(ByteBuffer& out, std::string_view text, auto test, auto escape) {
  for (;;) {
    const std::size_t plain_bytes = records::PlainBytes(text, test);
    out.Append(text.substr(0, plain_bytes));
    text.remove_prefix(plain_bytes);
    if (text.empty()) return;
    text.remove_prefix(escape(text));
  }
}

[[gnu::noinline]] void AppendAwkwardTsv(ByteBuffer& out, std::string_view text) {
  // A reader drops NULs and a byte-order mark from the start of a line.
  const bool needs_quotes = records::IsQuoted(records::Trimmed(text)) || text.starts_with('\0') ||
                            text.starts_with(records::kByteOrderMark);
  if (needs_quotes) out.Append('"');
  AppendEscaped(out, text, kMayMatterInTsv, [&](std::string_view rest) {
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

bool BeginsFormula(char byte) {
  return byte == '=' || byte == '+' || byte == '-' || byte == '@' || byte == '\t' || byte == '\r';
}

bool WouldRunAsFormula(std::string_view text) {
  const auto* const first =
      std::ranges::find_if(text, [](char byte) { return byte != ' ' && byte != '\n'; });
  return first != text.end() && BeginsFormula(*first) && !Decimal::LooksLikeOne(text);
}

[[gnu::noinline]] void AppendAwkwardCsv(ByteBuffer& out, std::string_view text, bool needs_quotes,
                                        bool needs_guard) {
  if (needs_quotes) out.Append('"');
  if (needs_guard) out.Append('\'');
  AppendEscaped(
      out, text, [](Bytes bytes) { return bytes == '"'; },
      [&](std::string_view) {
        out.Append("\"\"");
        return 1;
      });
  if (needs_quotes) out.Append('"');
}

// Returns how many bytes of the text it has taken.
std::size_t AppendJsonEscape(ByteBuffer& out, std::string_view text) {
  const auto byte = static_cast<unsigned char>(text[0]);
  const std::string_view character = text.substr(0, std::countl_one(byte));
  if (!character.empty() && simdjson::validate_utf8(character)) {
    out.Append(character);
    return character.size();
  }
  constexpr std::string_view kEscaped = "\"\\\n\r\t";
  if (const auto* const found = std::ranges::find(kEscaped, text[0]); found != kEscaped.end()) {
    out.Append('\\');
    out.Append("\"\\nrt"[found - kEscaped.begin()]);
  } else {
    out.Append(fmt::format("\\u{}{:02x}", byte < 0x80 ? "00" : "dc", byte));
  }
  return 1;
}

[[gnu::noinline]] void AppendAwkwardJson(ByteBuffer& out, std::string_view text) {
  const auto escape = [&](std::string_view rest) { return AppendJsonEscape(out, rest); };
  out.Append('"');
  simdjson::validate_utf8(text) ? AppendEscaped(out, text, kNeedsJsonEscape, escape)
                                : AppendEscaped(out, text, kMayMatterInJson, escape);
  out.Append('"');
}

}  // namespace

void AppendTsvCell(ByteBuffer& out, std::string_view text) {
  char* const to = out.Reserve(text.size());
  if (!CopyIfPlain(text, to, kMayMatterInTsv) || text.starts_with(records::kByteOrderMark)) {
    return AppendAwkwardTsv(out, text);
  }
  out.SetEnd(to + text.size());
}

void AppendCsvCell(ByteBuffer& out, std::string_view text, bool guards_formulas) {
  const bool needs_guard = guards_formulas && WouldRunAsFormula(text);
  char* const to = out.Reserve(text.size());
  const bool needs_quotes = !CopyIfPlain(text, to, kNeedsCsvQuotes);
  if (needs_quotes || needs_guard) return AppendAwkwardCsv(out, text, needs_quotes, needs_guard);
  out.SetEnd(to + text.size());
}

void AppendJsonString(ByteBuffer& out, std::string_view text) {
  char* const to = detail::Store(out.Reserve(text.size() + 2), '"');
  if (!CopyIfPlain(text, to, kMayMatterInJson)) return AppendAwkwardJson(out, text);
  out.SetEnd(detail::Store(to + text.size(), '"'));
}

void AppendPrintable(ByteBuffer& out, std::string_view text) {
  out.Append(detail::Printable(text));
}

}  // namespace spillway
