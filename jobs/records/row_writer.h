#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/byte_buffer.h>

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

  std::size_t width() const { return columns_.size(); }
  std::string header() const;
  void Append(std::span<const std::string_view> cells, ByteBuffer& out) const;

 private:
  void AppendDelimited(std::span<const std::string_view> cells, ByteBuffer& out) const;
  void AppendJson(std::span<const std::string_view> cells, ByteBuffer& out) const;

  RowStyle style_;
  std::vector<OutputColumn> columns_;
  bool has_header_;
  std::vector<std::string> json_keys_;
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
