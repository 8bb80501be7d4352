// CSV and TSV with their headers and quotes, and the cells that Spillway writes.
#include <algorithm>
#include <string>

#include <spillway/cell_text.h>

#include "reading.h"
#include "targets.h"

namespace spillway::fuzz {
namespace {

// The input is rows that end with \x1E, of cells that end with \x1F. They are written as `format`
// and must read back.
void CheckReadsBack(const std::string& format, std::string_view input) {
  const Strings names = {"a", "b", "c"};
  const bool is_json = format == "jsonl";
  const char separator = format == "tsv" ? '\t' : ',';
  ByteBuffer text;
  if (!is_json) text.Append(std::string{'a', separator, 'b', separator, 'c', '\n'});
  Strings written;
  for (const std::string& row : Pieces(input, '\x1E')) {
    Strings cells = Pieces(row, '\x1F');
    cells.resize(names.size());
    // CSV is for spreadsheets. It keeps what RFC 4180 does, unless the row is one of totals.
    if (format == "csv") cells[0].insert(0, "x");
    const bool looks_blank = std::ranges::all_of(cells[0] + cells[1] + cells[2],
                                                 [](unsigned char byte) { return byte <= ' '; });
    if (!is_json && (cells == names || looks_blank)) continue;
    for (std::size_t index = 0; index < cells.size(); ++index) {
      if (is_json) text.Append((index == 0 ? "{\"" : "\"") + names[index] + "\":");
      is_json             ? AppendJsonString(text, cells[index])
      : separator == '\t' ? AppendTsvCell(text, cells[index])
                          : AppendCsvCell(text, cells[index], false);
      text.Append(index + 1 < cells.size() ? std::string{separator} : is_json ? "}\n" : "\n");
    }
    written.append_range(cells);
  }

  const MemoryFile file(text.view());
  RecordReader reader(file.path(), {.format = format});
  const std::vector<TextField> fields = {reader.Text("a"), reader.Text("b"), reader.Text("c")};
  const FileInput<RowFormat> rows = reader.rows();
  Strings read;
  ForEachBlock(rows.files, rows.format.framing(), Cuts::Fine(text.size()), [&](const Block& block) {
    rows.format.Parse(block, [&](Row row, auto) {
      for (const TextField field : fields) read.emplace_back(row[field]);
    });
  });
  RequireSame(read, written, format + " reads back as it was written");
}

}  // namespace

Checks TableChecks() {
  const std::string cells =
      "1\x1F\"x\"\x1F"
      "C:\\x09\t\r\n\x1E \x1F=1,\"\x1F\xC3\xA9\xFF\x1E\xEF\xBB\xBFz\x1E";
  return {
      {CheckReader,
       {"--format csv\nid,name,n\n1,\"a, \"\"b\"\"\n "
        "c\",2.5\n2,x\"y,\n,,\nid,name,n\n3,z\nTotal,,7\n",
        "--format csv\n--where Amount>7\n\xEF\xBB\xBF"
        "Expenses 2026;;\r\n;;\r\nDate;Kind;Amount\r\n2026-09-01;tea;7.000\r\n",
        "--format csv\n--decimal point\n--where b<2000\nsep=|\n a | b | b |\n x | \"1,250.5\" | 3 "
        "| 4\n",
        "--format csv\n# made today\n# by us\n\nyear,2025,2026\rx,1,2\r",
        "--format csv\na,b\r1,\"2\n3\"\r4,5\r",
        "--format csv\n--columns a,b\n--header-line 2\ntitle\nx,y\n1,\"open\n2,3\n",
        "--format csv\na,b\n1,\"\x1D\n\x1Dx\"\n\"\x1D\"\",2\n3,\"4\"5\n",
        "--format csv\n--delimiter space\nonly\n\"\"\n1\n",
        "--format tsv\n--time t\nt\tv\n2026-09-01\ta\\x09b\\x5c\n2026-09-02\t\"q\"\"\"\n",
        "--format tsv\na\tb\n1\t\"two\nlines\"\n2\t\"\"\n", "a,b\n1,2\n", "a\tb\n1\t2\n"}},
      {[](std::string_view input) { CheckReadsBack("tsv", input); }, {cells}},
      {[](std::string_view input) { CheckReadsBack("csv", input); }, {cells}},
      {[](std::string_view input) { CheckReadsBack("jsonl", input); }, {cells}},
  };
}

}  // namespace spillway::fuzz
