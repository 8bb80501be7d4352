#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/byte_buffer.h>
#include <spillway/cell_text.h>
#include <spillway/decimal.h>
#include <spillway/instant.h>

namespace spillway::jobs {

enum class RowStyle : std::uint8_t {
  kTable,  // Printable cells with tabs between them, for a TableSink to line up.
  kTsv,
  kCsv,
  kRawCsv,  // Text that a spreadsheet would run as a formula is left as it is.
  kJsonLines,
};

// For --output-format. Throws Error(kUsage).
RowStyle RowStyleNamed(std::string_view name);

struct OutputColumn {
  std::string name;
  bool is_number = false;
};

// Writes rows as lines of text. Any threads may use one at once.
class RowWriter {
 public:
  RowWriter(RowStyle style, std::vector<OutputColumn> columns, bool has_header);

  std::string header() const;
  void Append(std::span<const std::string_view> cells, ByteBuffer& out) const;

 private:
  friend class OpenRow;

  RowStyle style_;
  std::vector<OutputColumn> columns_;
  bool has_header_;
  std::vector<std::string> json_keys_;  // Each with padding after it.
};

// Appends one row, a cell for each of the writer's columns. Null is an empty cell.
class OpenRow {
 public:
  OpenRow(const RowWriter& writer, ByteBuffer& out)
      : writer_(writer), out_(out), is_tsv_(writer.style_ == RowStyle::kTsv), begin_(out.size()) {}

  void Add(std::string_view text) {
    if (!is_tsv_) return AddStyled(text);
    AppendTsvCell(out_, text);
    out_.Append('\t');
  }
  void Add(Decimal number) {
    AddFormatted([&](ByteBuffer& to) { number.AppendText(to); });
  }
  void Add(Instant time, const TimeZone& zone) {
    AddFormatted([&](ByteBuffer& to) { zone.AppendText(to, time); });
  }

  void Close() {
    if (!is_tsv_ || out_.size() == begin_) return CloseStyled();
    out_.data()[out_.size() - 1] = '\n';
  }

 private:
  // For text that needs no escape in TSV.
  void AddFormatted(auto append) {
    if (is_tsv_) {
      append(out_);
      return out_.Append('\t');
    }
    thread_local ByteBuffer text;
    text.Truncate(0);
    append(text);
    AddStyled(text.view());
  }

  void AddStyled(std::string_view text);
  void CloseStyled();

  const RowWriter& writer_;
  ByteBuffer& out_;
  bool is_tsv_;  // Each cell then ends with a tab, until the row is closed.
  std::size_t begin_;
  std::size_t styled_cells_ = 0;
};

// An output format for a job whose values are finished lines.
struct LinesFormat {
  std::string first_line;

  std::string header() const { return first_line; }

  template <class Key>
  void operator()(const Key&, std::string_view lines, ByteBuffer& out) const {
    out.Append(lines);
  }
};

}  // namespace spillway::jobs
