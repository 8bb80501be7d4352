#include "row_cutter.h"

#include <algorithm>

#include "text_tools.h"

namespace spillway::records {
namespace {

constexpr std::size_t kChunkBytes = 16 << 10;

void Grow(std::vector<std::uint32_t>& places, std::size_t used) {
  places.resize(std::max(places.size(), used + kChunkBytes + detail::kSpareMarks));
}

}  // namespace

RowCutter::RowCutter(const Regex* record_start) {
  if (record_start != nullptr) record_start_.emplace(*record_start);
}

Chunk RowCutter::Cut(std::string_view text, std::size_t begin, Dialect dialect) {
  text.remove_prefix(begin);
  if (record_start_) return JoinLines(text, dialect);
  Chunk chunk = ScanRows(text, dialect);
  // Elsewhere the neighbouring rows are the padding.
  if (begin == 0 || text.size() - chunk.text.size() < detail::kLinePaddingBytes) {
    BeginCopy();
    copy_.Append(chunk.text);
    chunk.text = EndCopy(dialect.terminator);
  }
  return chunk;
}

Chunk RowCutter::ScanRows(std::string_view text, Dialect dialect) {
  detail::RowScan scan;
  while (scan.rows == 0 && scan.scanned < text.size()) {
    scan.marks = std::min(scan.marks, kMaxFields);
    Grow(marks_, scan.marks);
    Grow(row_ends_, scan.rows);
    detail::CutRows(text, std::min(scan.scanned + kChunkBytes, text.size()), dialect, scan,
                    marks_.data(), row_ends_.data());
  }
  const bool is_unterminated = scan.rows == 0;
  if (is_unterminated) {
    marks_[scan.marks] = static_cast<std::uint32_t>(text.size());
    row_ends_[0] = static_cast<std::uint32_t>(scan.marks);
  }
  const auto row_ends = std::span(row_ends_).first(is_unterminated ? 1 : scan.rows);
  const std::string_view rows = text.substr(0, marks_[row_ends.back()] + std::size_t{1});
  std::size_t line_ends = scan.rows + scan.quoted_terminators;
  if (scan.quoted_terminators != 0) {
    line_ends -= std::count(rows.end(), text.begin() + scan.scanned, dialect.terminator);
  }
  return {.text = rows,
          .source_bytes = rows.size(),
          .marks = std::span(marks_).first(row_ends.back() + std::size_t{1}),
          .row_ends = row_ends,
          .line_ends = line_ends,
          .ends_in_quotes = is_unterminated && scan.in_quotes != 0,
          .has_text_after_quote = scan.text_after_quotes != 0};
}

Chunk RowCutter::JoinLines(std::string_view text, Dialect dialect) {
  const char terminator = dialect.terminator;
  marks_.clear();
  row_ends_.clear();
  BeginCopy();
  const std::size_t margin = copy_.size();
  const auto end_row = [&] {
    row_ends_.push_back(static_cast<std::uint32_t>(marks_.size()));
    marks_.push_back(static_cast<std::uint32_t>(copy_.size() - margin - 1));
  };
  std::string_view rest = text;
  std::size_t line_ends = 0;
  while (!rest.empty()) {
    std::string_view after = rest;
    std::string_view line = TakeUntil(after, terminator);
    if (copy_.size() != margin && StartsRecord(*record_start_, line)) {
      if (copy_.size() >= kChunkBytes) break;
      end_row();
    }
    line_ends += rest.size() - after.size() - line.size();
    rest = after;
    while (line.ends_with('\r')) line.remove_suffix(1);
    for (std::size_t at = 0; dialect.has_separator && at < line.size(); ++at) {
      if (line[at] != dialect.separator || marks_.size() > 2 * kMaxFields) continue;
      marks_.push_back(static_cast<std::uint32_t>(copy_.size() - margin + at));
    }
    copy_.Append(line);
    copy_.Append(terminator);
  }
  end_row();
  return {.text = EndCopy(terminator),
          .source_bytes = text.size() - rest.size(),
          .marks = marks_,
          .row_ends = row_ends_,
          .line_ends = line_ends};
}

void RowCutter::BeginCopy() {
  if (copy_.capacity() > 64 * kChunkBytes) copy_ = ByteBuffer();
  copy_.Truncate(0);
  copy_.Append('\n');
}

std::string_view RowCutter::EndCopy(char terminator) {
  std::fill_n(copy_.Reserve(detail::kLinePaddingBytes), detail::kLinePaddingBytes, terminator);
  return copy_.view().substr(1);
}

}  // namespace spillway::records
