#include "properties_file.h"

#include <cstdint>
#include <optional>

namespace spillway::workflow {
namespace {

char32_t TakeCodeUnit(std::string_view& text) {
  const auto unit = records::WholeNumber<std::uint16_t>(text.substr(0, 4), 16);
  if (!unit || text.size() < 4) ThrowUsage("\\u needs four hex digits; write \\\\ for a backslash");
  text.remove_prefix(4);
  return *unit;
}

// What follows a \u.
std::string TakeCharacter(std::string_view& text) {
  char32_t code = TakeCodeUnit(text);
  const auto is_surrogate = [](char32_t unit, char32_t first) { return unit - first < 0x400; };
  if (is_surrogate(code, 0xD800) && records::Consume(text, "\\u")) {
    const char32_t low = TakeCodeUnit(text);
    if (is_surrogate(low, 0xDC00)) code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
  }
  if (is_surrogate(code, 0xD800) || is_surrogate(code, 0xDC00)) {
    ThrowUsage("a \\u stands for half of a character");
  }
  return std::filesystem::path(std::u32string(1, code)).string();
}

// Up to the first of `ends` that is not escaped.
std::string TakeUnescaped(std::string_view& text, std::string_view ends) {
  constexpr std::string_view kLetters = "tnrf";
  constexpr std::string_view kControls = "\t\n\r\f";
  std::string taken;
  while (!text.empty() && !ends.contains(text.front())) {
    if (records::Consume(text, "\\u")) {
      taken += TakeCharacter(text);
      continue;
    }
    // \${ is left for the template.
    const bool is_escaped = !text.starts_with("\\${") && records::Consume(text, "\\");
    if (text.empty()) break;
    const std::size_t control = is_escaped ? kLetters.find(text.front()) : kLetters.npos;
    taken += control != kLetters.npos ? kControls[control] : text.front();
    text.remove_prefix(1);
  }
  return taken;
}

// Without blanks at either end, apart from one that is escaped.
std::string_view TakeTrimmedLine(std::string_view& text) {
  std::string_view line = records::TakeUntil(text, '\n');
  if (line.ends_with('\r')) line.remove_suffix(1);
  const std::string_view trimmed = records::Trimmed(line);
  const std::string_view after(trimmed.end(), line.end());
  const bool keeps_blank = records::IsEscaped(trimmed) && after == " ";
  return {trimmed.data(), trimmed.size() + (keeps_blank ? 1 : 0)};
}

}  // namespace

Parameters ParseProperties(std::string_view text, const std::string& origin, bool is_typed) {
  Parameters properties;
  for (int number = 1; !text.empty(); ++number) {
    const Place place{origin, number};
    std::string line(TakeTrimmedLine(text));
    if (line.empty() || line.starts_with('#') || line.starts_with('!')) continue;
    for (; records::IsEscaped(line); ++number) {
      line.pop_back();
      line += TakeTrimmedLine(text);
    }
    place.Blame([&] {
      std::string_view rest = line;
      const std::string name = TakeUnescaped(rest, "=: \t");
      if (name.empty() && !is_typed) return;
      if (name.empty()) ThrowUsage("there is no name before the value");
      records::TakeWhile(rest, records::IsBlank);
      if (!records::Consume(rest, "=")) records::Consume(rest, ":");
      records::TakeWhile(rest, records::IsBlank);
      if (is_typed && history::Unquoted(rest) != rest) {
        ThrowUsage("the quotes would be part of {}; remove them, or put \\ before the first", name);
      }
      if (is_typed && (rest.contains(" # ") || rest.contains("\t# "))) {
        ThrowUsage(
            "the comment would be part of {}; give it a line of its own, or put \\ before the #",
            name);
      }
      properties[name] = {TakeUnescaped(rest, ""), place};
    });
  }
  return properties;
}

}  // namespace spillway::workflow
