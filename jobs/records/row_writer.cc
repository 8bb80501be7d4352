#include "row_writer.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include <spillway/cell_text.h>
#include <spillway/error.h>

namespace spillway::jobs {
namespace {

// Counts the tabs, line ends and other low controls, the quotes, and `third`. The text is followed
// by at least 16 spaces.
std::size_t CountUnusual(std::string_view text, char third) {
  using Bytes = unsigned char __attribute__((vector_size(16)));
  std::size_t count = 0;
  for (std::size_t at = 0; at < text.size(); at += sizeof(Bytes)) {
    Bytes bytes;
    std::memcpy(&bytes, text.data() + at, sizeof bytes);
    const auto ones =
        ((bytes <= '\r') | (bytes == '"') | (bytes == static_cast<unsigned char>(third))) & 1;
    std::array<std::uint64_t, 2> words;
    std::memcpy(words.data(), &ones, sizeof words);
    count += (words[0] + words[1]) * 0x0101010101010101 >> 56;
  }
  return count;
}

// Most rows of TSV need no escape, which one look at the whole row shows.
bool TryAppendPlainTsv(std::span<const std::string_view> cells, ByteBuffer& out) {
  constexpr std::size_t kSpaces = 16;
  if (cells[0].starts_with("\xEF\xBB\xBF")) return false;
  std::size_t bytes = cells.size();
  for (const std::string_view cell : cells) bytes += cell.size();
  char* const begin = out.Reserve(bytes + kSpaces);
  char* to = begin;
  for (const std::string_view cell : cells) {
    to = std::copy(cell.begin(), cell.end(), to);
    *to++ = '\t';
  }
  to[-1] = '\n';
  std::memset(to, ' ', kSpaces);
  if (CountUnusual({begin, to}, '\\') != cells.size()) return false;
  out.SetEnd(to);
  return true;
}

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
    key.Append(json_keys_.empty() ? "" : ",");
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
  if (style_ == RowStyle::kJsonLines) return AppendJson(cells, out);
  if (style_ == RowStyle::kTsv && !cells.empty() && TryAppendPlainTsv(cells, out)) return;
  AppendDelimited(cells, out);
}

void RowWriter::AppendDelimited(std::span<const std::string_view> cells, ByteBuffer& out) const {
  const bool is_csv = style_ == RowStyle::kCsv || style_ == RowStyle::kRawCsv;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    if (index != 0) out.Append(is_csv ? ',' : '\t');
    if (is_csv) {
      AppendCsvCell(out, cells[index], style_ == RowStyle::kCsv);
    } else if (style_ == RowStyle::kTsv) {
      AppendTsvCell(out, cells[index]);
    } else {
      AppendPrintable(out, cells[index]);
    }
  }
  // An empty line would not be a row.
  if (is_csv && cells.size() == 1 && cells[0].empty()) out.Append("\"\"");
  out.Append('\n');
}

void RowWriter::AppendJson(std::span<const std::string_view> cells, ByteBuffer& out) const {
  out.Append('{');
  for (std::size_t index = 0; index < cells.size(); ++index) {
    out.Append(json_keys_[index]);
    if (cells[index].empty()) {
      out.Append("null");
    } else if (columns_[index].is_number) {
      out.Append(cells[index]);
    } else {
      AppendJsonString(out, cells[index]);
    }
  }
  out.Append("}\n");
}

}  // namespace spillway::jobs
