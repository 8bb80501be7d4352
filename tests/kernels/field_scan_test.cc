#include "field_scan.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <regex>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <gtest/gtest.h>

#include "guarded_page.h"
#include "scan_targets.h"
#include "support/random.h"

namespace spillway::detail {
namespace {

struct Cuts {
  std::vector<std::uint32_t> marks, row_ends;
  std::size_t quoted_terminators = 0;
  bool in_quotes = false;
  bool has_text_after_quote = false;
};

Cuts PlainCuts(std::string_view text, Dialect dialect) {
  Cuts cuts;
  bool at_field_start = true;
  bool just_closed = false;
  for (std::uint32_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (cuts.in_quotes) {
      cuts.quoted_terminators += byte == dialect.terminator;
      just_closed = byte == '"';
      cuts.in_quotes = !just_closed;
      at_field_start = false;
      continue;
    }
    const bool is_mark =
        byte == dialect.terminator || (dialect.has_separator && byte == dialect.separator);
    if (byte == dialect.terminator) cuts.row_ends.push_back(cuts.marks.size());
    if (is_mark) cuts.marks.push_back(at);
    cuts.in_quotes = dialect.has_quotes && byte == '"' && (at_field_start || just_closed);
    cuts.has_text_after_quote |= just_closed && !is_mark && byte != '"' && byte != '\r';
    at_field_start = is_mark || byte == '\0' || (at_field_start && byte == ' ');
    just_closed = false;
  }
  return cuts;
}

// Empty if any is missing or in doubt.
std::vector<std::size_t> PlainFieldEnds(std::string_view text, std::size_t start,
                                        const FieldEnd& literal, std::string_view end) {
  std::vector<std::size_t> places;
  while (places.size() <= literal.earlier_fields) {
    const std::size_t at = text.find(end.front(), places.empty() ? start : places.back() + 1);
    if (at == text.npos || (at != 0 && text[at - 1] == literal.doubtful_after)) return {};
    places.push_back(at);
  }
  if (!text.substr(places.back()).starts_with(end)) return {};
  return places;
}

class FieldScan : public testing::TestWithParam<ScanTarget> {
 protected:
  static void ExpectPlainCuts(std::string_view text, Dialect dialect, std::size_t step_bytes) {
    Cuts cuts;
    cuts.marks.resize(text.size() + kSpareMarks);
    cuts.row_ends.resize(text.size() + kSpareMarks);
    RowScan scan;
    while (scan.scanned < text.size()) {
      GetParam().cut_rows(text, std::min(scan.scanned + step_bytes, text.size()), dialect, scan,
                          cuts.marks.data(), cuts.row_ends.data());
    }
    cuts.marks.resize(scan.marks);
    cuts.row_ends.resize(scan.rows);
    cuts.in_quotes = scan.in_quotes != 0;
    cuts.has_text_after_quote = scan.text_after_quotes != 0;

    const Cuts plain = PlainCuts(text, dialect);
    ASSERT_EQ(std::tie(cuts.marks, cuts.row_ends, scan.quoted_terminators, cuts.in_quotes,
                       cuts.has_text_after_quote),
              std::tie(plain.marks, plain.row_ends, plain.quoted_terminators, plain.in_quotes,
                       plain.has_text_after_quote))
        << testing::PrintToString(text);
  }

  test::Random random_;
  test::GuardedPage page_;
};

TEST_P(FieldScan, CutsRowsAsAByteLoopDoesAndStaysInsideTheText) {
  const std::string_view alphabets[] = {"\n",
                                        ",",
                                        "\"",
                                        "abcdefgh,\n",
                                        "a,\n\"",
                                        "aaaaaaaaaaaaaaaaaaaaaaaa,\n\"\r",
                                        {"a ,;\t\r\n\"\0\xFF", 10}};
  for (const Dialect dialect :
       {Dialect{}, Dialect{'\r'}, Dialect{'\n', '\t', true}, Dialect{'\n', ',', true, true},
        Dialect{'\r', ';', true, true}, Dialect{'\n', ' ', true, true}}) {
    for (const std::string_view alphabet : alphabets) {
      for (std::size_t size = 0; size <= 260 && !HasFailure(); ++size) {
        ExpectPlainCuts(page_.PlaceAtEnd(random_.Text(size, alphabet)), dialect,
                        64 * (1 + random_.Below(4)));
      }
    }
  }
}

TEST_P(FieldScan, FindsEachFieldEndOrDoubtsIt) {
  for (int round = 0; round < 2000; ++round) {
    const std::string end = random_.Text(1 + random_.Below(3), "\" ");
    FieldEnd literal{
        .bytes = static_cast<std::uint32_t>(end.size()),
        .skipped_bytes = static_cast<std::uint32_t>(random_.Below(3)),
        .earlier_fields = static_cast<std::uint32_t>(round % (FieldEnd::kMaxEarlierFields + 1)),
        .doubtful_after = '\\'};
    literal.is_far = literal.earlier_fields == 0 && random_.Below(2) == 0;
    std::memcpy(&literal.word, end.data(), end.size());
    std::memset(&literal.mask, 0xFF, end.size());

    const std::string alphabet = std::string(random_.Below(100), 'a') + "\"\"  \\";
    std::string padded = "\n";
    std::vector<std::uint32_t> from, line_ends;
    for (std::size_t lines = 1 + random_.Below(10); lines != 0; --lines) {
      const std::string line = random_.TextUpTo(300, alphabet);
      from.push_back(padded.size() - 1 + random_.Below(line.size() + 1));
      line_ends.push_back(padded.size() - 1 + line.size());
      padded += line + '\n';
    }
    padded.append(kLinePaddingBytes - 1, 'a');
    const std::string_view text = page_.PlaceAtEnd(padded).substr(1);

    const std::size_t lines = from.size();
    std::vector<std::uint32_t> found(lines * (literal.earlier_fields + 1));
    std::vector<std::uint16_t> doubtful(lines);
    doubtful.resize(GetParam().find_field_ends(text.data(), literal, line_ends, from.data(),
                                               found.data(), lines, doubtful.data()));

    for (std::size_t line = 0; line < lines; ++line) {
      const std::size_t start = from[line] + literal.skipped_bytes;
      const std::vector<std::size_t> plain =
          PlainFieldEnds(text.substr(0, line_ends[line]), start, literal, end);
      if (std::ranges::contains(doubtful, line)) {
        ASSERT_TRUE(plain.empty() || plain.back() - start >= (literal.is_far ? 128 : 64));
        continue;
      }
      ASSERT_FALSE(plain.empty());
      for (std::size_t field = 0; field < plain.size(); ++field) {
        ASSERT_EQ(found[field * lines + line], plain[field]);
      }
    }
  }
}

TEST_P(FieldScan, TakesALiteralAndALeafAsAPatternDoes) {
  const std::pair<LeafKind, std::regex> kinds[] = {
      {LeafKind::kNone, std::regex("")},
      {LeafKind::kString, std::regex(R"((?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*")")},
      {LeafKind::kScalar, std::regex(R"(true|false|null|-?(?:0|[1-9]\d*)(?!\d))"
                                     R"((?:\.\d+(?!\d)|(?!\.))(?:[eE][-+]?\d+|(?![eE])))")},
      {LeafKind::kWord, std::regex(R"((?!")[^\x00-\x20]*)")}};
  const std::vector<std::string> pieces = {"\"",
                                           "\"",
                                           "\\",
                                           "\\n",
                                           "\\/",
                                           "\\\"",
                                           "\\u00e9",
                                           "\\u12g4",
                                           "true",
                                           "false",
                                           "null",
                                           "fals",
                                           "0",
                                           "12",
                                           "-",
                                           ".",
                                           "e",
                                           "E+",
                                           " ",
                                           "!",
                                           "\xA2",
                                           "\x1F",
                                           std::string(40, '7'),
                                           std::string(63, 'x')};
  for (std::size_t round = 0; round < 200; ++round) {
    const auto& [kind, pattern] = kinds[round % std::size(kinds)];
    const std::string literal = random_.TextUpTo(LineStep::kMaxLiteralBytes, "ab");
    std::string text;
    LineCursors cursors{};
    for (std::uint32_t& place : cursors.places) {
      place = static_cast<std::uint32_t>(text.size());
      text += literal;
      if (!literal.empty() && random_.Below(8) == 0)
        text[place + random_.Below(literal.size())] = 'c';
      for (std::size_t left = random_.Below(6); left != 0; --left) {
        text += random_.Below(20) == 0 ? random_.Bytes(1) : pieces[random_.Below(pieces.size())];
      }
      text += '\n';
    }
    const auto starts = cursors.places;
    const LineSet given = ~(LineSet{1} << round % kLineSetSize);
    const char* const padded = page_.PlaceAtEnd(text + std::string(kLinePaddingBytes, '\n')).data();
    LineStep step(literal, kind);
    step.is_uncertain = random_.Below(2) == 0;
    step.has_long_strings = random_.Below(2) == 0;
    const LineSet taken = GetParam().take_line_step(padded, step, given, cursors);
    for (std::size_t line = 0; line < kLineSetSize; ++line) {
      const std::string rest =
          text.substr(starts[line], text.find('\n', starts[line]) - starts[line]);
      const std::string leaf = rest.substr(literal.size());
      std::smatch match;
      const bool fits =
          (given >> line & 1) != 0 && rest.starts_with(literal) &&
          std::regex_search(leaf, match, pattern, std::regex_constants::match_continuous);
      ASSERT_EQ(taken >> line & 1, fits) << rest;
      ASSERT_EQ(cursors.places[line], starts[line] + (fits ? literal.size() + match.length() : 0))
          << rest;
      if (!fits) continue;
      ASSERT_EQ(cursors.leaf_starts[line], starts[line] + literal.size());
      ASSERT_EQ(cursors.with_escapes >> line & 1,
                kind == LeafKind::kString && match.str().contains('\\'));
    }
  }
}

TEST_P(FieldScan, FindsAByteInPaddedText) {
  EXPECT_EQ(GetParam().find_in_padded({}, 'a'), 0);
  EXPECT_EQ(FindNearInPadded({}, 'a'), 0);
  for (int round = 0; round < 2000; ++round) {
    std::string padded(220, 'b');
    padded[random_.Below(padded.size())] = padded[random_.Below(padded.size())] = 'a';
    const std::string_view text(padded.data(), random_.Below(150));
    ASSERT_EQ(GetParam().find_in_padded(text, 'a'), std::min(text.find('a'), text.size())) << text;
    ASSERT_EQ(FindNearInPadded(text, 'a'), std::min(text.find('a'), text.size())) << text;
  }
}

TEST_P(FieldScan, DropsEscapesThatStandBeforeTheirOwnByte) {
  for (int round = 0; round < 4000; ++round) {
    const char escape = round % 2 == 0 ? '"' : '\\';
    std::string text, meant;
    for (const char byte : random_.TextUpTo(60, "aaaa/\"")) {
      if (byte == '"' || (byte == '/' && escape != '"' && random_.Below(2) == 0)) text += escape;
      text += byte;
      meant += byte;
    }
    const bool is_damaged = random_.Below(4) == 0;
    if (is_damaged) text += escape + random_.TextUpTo(1, "n");
    const std::string padded = text + random_.Text(64, "\"\\/");
    std::string copy(padded.size(), ' ');
    char* const end = GetParam().drop_escapes({padded.data(), text.size()}, escape, copy.data());
    ASSERT_EQ(end == nullptr, is_damaged || text.size() >= 64) << text;
    ASSERT_TRUE(end == nullptr || std::string_view(copy.data(), end) == meant) << text;
  }
}

INSTANTIATE_TEST_SUITE_P(Target, FieldScan, testing::ValuesIn(SupportedScanTargets()),
                         [](const auto& target) { return std::string(target.param.name); });

}  // namespace
}  // namespace spillway::detail
