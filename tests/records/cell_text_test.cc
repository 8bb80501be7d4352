// The writers look at many bytes at once, so each awkward byte is tried at every place.
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>
#include <spillway/cell_text.h>

namespace spillway::test {
namespace {

struct CellSpelling {
  std::string_view given, written;
  std::string_view quote = {};
};

void ExpectAtEveryPlace(void (*append)(ByteBuffer&, std::string_view),
                        const std::vector<CellSpelling>& spellings, std::size_t first_place = 0) {
  for (const auto& [given, written, quote] : spellings) {
    for (std::size_t before = first_place; before < 36; ++before) {
      for (std::size_t after = 0; after < 36; ++after) {
        const auto around = [&](std::string_view middle) {
          return std::string(before, 'a').append(middle).append(after, 'z');
        };
        // Nothing may be read past a cell, which the sanitizers see only in a block of its size.
        const std::string cell = around(given);
        const std::vector<char> exact(cell.begin(), cell.end());
        ByteBuffer out;
        append(out, {exact.data(), exact.size()});
        ASSERT_EQ(out.view(), std::string(quote).append(around(written)).append(quote));
      }
    }
  }
}

TEST(CellText, TsvEscapesWhatWouldEndACell) {
  ExpectAtEveryPlace(AppendTsvCell, {{"", ""},
                                     {"\t", "\\x09"},
                                     {"\n", "\\x0a"},
                                     {"\r", "\\x0d"},
                                     {"\\x09", "\\x5cx09"},
                                     {"\\\"\x80\x01", "\\\"\x80\x01"}});
}

TEST(CellText, CsvQuotesWhatWouldEndACell) {
  ExpectAtEveryPlace([](ByteBuffer& out, std::string_view text) { AppendCsvCell(out, text); },
                     {{"", ""},
                      {"=\\\x80", "=\\\x80"},
                      {",", ",", "\""},
                      {";", ";", "\""},
                      {"\t", "\t", "\""},
                      {"\n", "\n", "\""},
                      {"\r", "\r", "\""},
                      {"\"\"", "\"\"\"\"", "\""}},
                     1);  // At the very start, some of these would begin a formula.
}

TEST(CellText, JsonEscapesControlsAndWhatIsNotUtf8) {
  ExpectAtEveryPlace(AppendJsonString, {{" ~", " ~", "\""},
                                        {"\"", "\\\"", "\""},
                                        {"\\", "\\\\", "\""},
                                        {"\x1F", "\\u001f", "\""},
                                        {"\x7F", "\\u007f", "\""},
                                        {"é\n", "é\\n", "\""},
                                        {"é\xFF", "é\\udcff", "\""}});
}

TEST(CellText, AwkwardStartsAreGuarded) {
  ByteBuffer out;
  AppendTsvCell(out, "\uFEFFa");
  AppendTsvCell(out, "\t");
  AppendCsvCell(out, " =1");
  AppendCsvCell(out, "-1");
  AppendCsvCell(out, "@a,b");
  AppendCsvCell(out, "=1", false);
  EXPECT_EQ(out.view(), "\"\uFEFFa\"\\x09' =1-1\"'@a,b\"=1");
}

}  // namespace
}  // namespace spillway::test
