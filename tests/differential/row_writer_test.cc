// The quick way to write TSV, against the one that defines it.
#include "records/row_writer.h"

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include <gtest/gtest.h>
#include <spillway/cell_text.h>

namespace spillway::jobs {
namespace {

TEST(RowWriter, EscapesAByteAtAnyPlaceInACellOfAnyLength) {
  const RowWriter writer(RowStyle::kTsv, {{"first"}, {"second"}}, false);
  for (const std::string_view awkward : {"", "\t", "\n", "\r", "\\x09", "\"\"", "\x80"}) {
    for (std::size_t before = 0; before < 36; ++before) {
      for (std::size_t after = 0; after < 36; ++after) {
        const std::string cell = std::string(before, 'a').append(awkward).append(after, 'z');
        ByteBuffer expected, written;
        for (const char end : {'\t', '\n'}) {
          AppendTsvCell(expected, cell);
          expected.Append(end);
        }
        writer.Append(std::array<std::string_view, 2>{cell, cell}, written);
        ASSERT_EQ(written.view(), expected.view());
      }
    }
  }
}

TEST(RowWriter, QuotesAByteOrderMarkThatWouldBeginALine) {
  const RowWriter writer(RowStyle::kTsv, {{"first"}, {"second"}}, false);
  ByteBuffer written;
  written.Append("earlier\trow\n");
  writer.Append(std::array<std::string_view, 2>{"\uFEFFa", "b"}, written);
  EXPECT_EQ(written.view(), "earlier\trow\n\"\uFEFFa\"\tb\n");
}

}  // namespace
}  // namespace spillway::jobs
