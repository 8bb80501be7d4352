#include "ini_file.h"

#include <fcntl.h>
#include <ini.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <set>
#include <sstream>
#include <tuple>
#include <utility>

#include <fmt/core.h>
#include <spillway/error.h>

#include "file.h"
#include "pages.h"
#include "records/record_flags.h"
#include "records/text_tools.h"

namespace spillway::history {
namespace {

using jobs::ThrowUsage;

constexpr std::size_t kMaxHeadingBytes = 48;  // inih cuts longer ones short.
// Follows each heading, as inih says nothing of a section without settings.
constexpr std::string_view kHeadingMark = "\x01";

std::string Trimmed(std::string_view text) { return std::string(records::Trimmed(text)); }

std::string AsKey(std::string key) {
  for (char& letter : key) {
    const auto lower = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    letter = letter == '_' || letter == ' ' ? '-' : lower;
  }
  return key;
}

struct ParsedLine {
  std::string heading, key, text;
};

// One line at a time, so that its number is known and an indented line continues no other.
ParsedLine ParseIniLine(const std::string& line) {
  if (std::cmp_greater_equal(line.size() + 3, ini_max_line)) ThrowUsage("the line is too long");
  const auto take = [](void* into, const char* heading, const char* key, const char* text) {
    auto& parsed = *static_cast<ParsedLine*>(into);
    if (parsed.key.empty()) parsed = {heading, Trimmed(key), Trimmed(text)};
    return 1;
  };
  ParsedLine parsed;
  if (ini_parse_string(fmt::format("{}\n{}=", line, kHeadingMark).c_str(), take, &parsed) != 0) {
    ThrowUsage("expected [section] or key = value");
  }
  if (parsed.heading.size() > kMaxHeadingBytes) {
    ThrowUsage(fmt::format("a heading has at most {} characters", kMaxHeadingBytes));
  }
  return parsed;
}

}  // namespace

std::vector<IniSection> ReadIniFile(const std::filesystem::path& path) {
  ini_max_line = 64 * detail::kKiB;
  static char comment_marks[] = ";#";
  ini_inline_comment_prefixes = comment_marks;
  std::vector<IniSection> sections(1);
  std::set<std::tuple<std::string, std::string, std::string>> seen;
  std::istringstream lines(ReadDefinitionFile(path));
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    AtLine(path, ++number, [&] {
      const auto [heading, key, text] = ParseIniLine(line);
      if (heading.empty() && key == kHeadingMark) return;
      if (const std::string words = Trimmed(heading); !heading.empty()) {
        const std::size_t blank = std::min(words.find_first_of(" \t"), words.size());
        const std::string name = Trimmed(words.substr(blank));
        sections.push_back({AsKey(words.substr(0, blank)), std::string(Unquoted(name)), number});
      } else {
        sections.back().settings.push_back({AsKey(key), std::string(Unquoted(text)), number});
      }
      if (!seen.emplace(sections.back().kind, sections.back().name, AsKey(key)).second) {
        ThrowUsage(fmt::format("{} is given twice", heading.empty() ? key : '[' + heading + ']'));
      }
    });
  }
  if (sections.front().settings.empty()) sections.erase(sections.begin());
  return sections;
}

std::string_view Unquoted(std::string_view text) {
  const bool is_quoted = text.size() >= 2 && (text[0] == '"' || text[0] == '\'') &&
                         text.find(text[0], 1) + 1 == text.size();
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

void ThrowAtLine(const std::filesystem::path& path, int line, std::string_view why) {
  ThrowUsage(
      fmt::format("{}{}: {}", path.string(), line != 0 ? fmt::format(":{}", line) : "", why));
}

void AtLine(const std::filesystem::path& path, int line, const std::function<void()>& step) {
  try {
    step();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kUsage) throw;
    ThrowAtLine(path, line, error.what());
  }
}

std::string ReadDefinitionFile(const std::filesystem::path& path) {
  constexpr std::int64_t kMaxBytes = 16 * detail::kMiB;
  const detail::File file = detail::File::Open(path, O_RDONLY | O_NONBLOCK);
  const struct stat status = file.Status();
  if (!S_ISREG(status.st_mode) || status.st_size > kMaxBytes) {
    throw Error(ErrorCode::kLimit, path.string() + " is not a regular file of up to 16 MiB");
  }
  std::string text(static_cast<std::size_t>(status.st_size), '\0');
  text.resize(file.ReadAt(text, 0));
  std::string plain;
  for (std::size_t i = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; i < text.size(); ++i) {
    if (text[i] == '\0') {
      ThrowAtLine(path, 1 + static_cast<int>(std::ranges::count(plain, '\n')),
                  "this is not UTF-8 text; was it saved as UTF-16?");
    }
    if (text[i] != '\r' || text[i + 1] != '\n') plain += text[i] == '\r' ? '\n' : text[i];
  }
  return plain;
}

}  // namespace spillway::history
