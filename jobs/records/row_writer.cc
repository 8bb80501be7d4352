#include "row_writer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include <spillway/cell_text.h>
#include <spillway/error.h>

namespace spillway::jobs {
namespace {

using Bytes = unsigned char __attribute__((vector_size(16)));

template <class Piece>
Piece CopyPiece(std::string_view text, char* to, std::size_t at) {
  Piece piece;
  std::memcpy(&piece, text.data() + at, sizeof piece);
  std::memcpy(to + at, &piece, sizeof piece);
  return piece;
}

// Copies a short text as its first piece and its last, and returns those, repeated.
template <class Piece>
Bytes CopyEnds(std::string_view text, char* to) {
  using Pieces [[gnu::vector_size(sizeof(Bytes))]] = Piece;
  Pieces pieces = Pieces{} + CopyPiece<Piece>(text, to, 0);
  pieces[0] = CopyPiece<Piece>(text, to, text.size() - sizeof(Piece));
  return std::bit_cast<Bytes>(pieces);
}

// Copies the text, and returns whether it has no quote, backslash, tab, line end or lower control.
bool CopyIfPlain(std::string_view text, char* to) {
  const auto unusual_in = [](Bytes bytes) {
    return (bytes <= '\r') | (bytes == '"') | (bytes == '\\');
  };
  decltype(unusual_in(Bytes{})) unusual = {};
  if (text.size() >= sizeof(Bytes)) {
    const std::size_t last = text.size() - sizeof(Bytes);
    for (std::size_t at = 0; at < text.size(); at += sizeof(Bytes)) {
      unusual |= unusual_in(CopyPiece<Bytes>(text, to, std::min(at, last)));
    }
  } else if (text.size() >= 8) {
    unusual = unusual_in(CopyEnds<std::uint64_t>(text, to));
  } else if (text.size() >= 4) {
    unusual = unusual_in(CopyEnds<std::uint32_t>(text, to));
  } else if (text.size() >= 2) {
    unusual = unusual_in(CopyEnds<std::uint16_t>(text, to));
  } else if (text.size() == 1) {
    unusual = unusual_in(Bytes{} + CopyPiece<unsigned char>(text, to, 0));
  }
  const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(unusual);
  return (words[0] | words[1]) == 0;
}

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
    json_keys_.emplace_back(key.view());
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

void OpenRow::AddTsv(std::string_view text) {
  char* const to = out_.Reserve(text.size() + 1);
  // A reader drops a byte-order mark from the start of a line.
  if (!CopyIfPlain(text, to) || (out_.size() == begin_ && text.starts_with("\xEF\xBB\xBF"))) {
    AppendTsvCell(out_, text);
    return out_.Append('\t');
  }
  to[text.size()] = '\t';
  out_.SetEnd(to + text.size() + 1);
}

void OpenRow::AddStyled(std::string_view text) {
  const std::size_t index = styled_cells_++;
  const RowStyle style = writer_.style_;
  if (style != RowStyle::kJsonLines) {
    if (index != 0) out_.Append(IsCsv(style) ? ',' : '\t');
    return IsCsv(style) ? AppendCsvCell(out_, text, style == RowStyle::kCsv)
                        : AppendPrintable(out_, text);
  }
  out_.Append(writer_.json_keys_[index]);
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
