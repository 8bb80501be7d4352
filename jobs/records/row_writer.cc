#include "row_writer.h"

#include <utility>

#include <spillway/error.h>
#include <spillway/key_fields.h>

namespace spillway::jobs {
namespace {

using detail::kPaddingBytes;  // For AppendPadded.

bool IsCsv(RowStyle style) { return style == RowStyle::kCsv || style == RowStyle::kRawCsv; }

}  // namespace

RowStyle RowStyleNamed(std::string_view name) {
  if (name == "table") return RowStyle::kTable;
  if (name == "tsv") return RowStyle::kTsv;
  if (name == "csv") return RowStyle::kCsv;
  if (name == "jsonl") return RowStyle::kJsonLines;
  throw Error(ErrorCode::kUsage,
              "--output-format takes table, tsv, csv or jsonl, not \"" + std::string(name) + '"');
}

RowWriter::RowWriter(RowStyle style, std::vector<OutputColumn> columns, bool has_header)
    : style_(style), columns_(std::move(columns)), has_header_(has_header) {
  for (const OutputColumn& column : columns_) {
    ByteBuffer key;
    key.Append(json_keys_.empty() ? '{' : ',');
    AppendJsonString(key, column.name);
    key.Append(':');
    json_keys_.emplace_back(key.view()).append(kPaddingBytes, ' ');
  }
}

std::string RowWriter::header() const {
  if (!has_header_ || style_ == RowStyle::kJsonLines || columns_.empty()) return {};
  std::vector<std::string_view> names;
  names.reserve(columns_.size());
  for (const OutputColumn& column : columns_) names.emplace_back(column.name);
  ByteBuffer line;
  Append(names, line);
  return std::string(line.view());
}

void RowWriter::Append(std::span<const std::string_view> cells, ByteBuffer& out) const {
  OpenRow row(*this, out);
  for (const std::string_view cell : cells) row.Add(cell);
  row.Close();
}

void OpenRow::AddStyled(std::string_view text) {
  const std::size_t index = styled_cells_++;
  const RowStyle style = writer_.style_;
  if (style != RowStyle::kJsonLines) {
    if (index != 0) out_.Append(IsCsv(style) ? ',' : '\t');
    return IsCsv(style) ? AppendCsvCell(out_, text, style == RowStyle::kCsv)
                        : AppendPrintable(out_, text);
  }
  const std::string& key = writer_.json_keys_[index];
  AppendPadded(out_, {key.data(), key.size() - kPaddingBytes});
  if (text.empty()) {
    out_.Append("null");
  } else if (writer_.columns_[index].is_number) {
    out_.Append(text);
  } else {
    AppendJsonString(out_, text);
  }
}

void OpenRow::CloseStyled() {
  if (writer_.style_ == RowStyle::kJsonLines) out_.Append(styled_cells_ == 0 ? "{}" : "}");
  // An empty line would not be a row.
  if (IsCsv(writer_.style_) && styled_cells_ == 1 && out_.size() == begin_) out_.Append("\"\"");
  out_.Append('\n');
}

}  // namespace spillway::jobs
