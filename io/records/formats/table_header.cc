#include "table_header.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include "cells.h"
#include "row_cutter.h"

namespace spillway::records {
namespace {

constexpr std::size_t kSampledRows = 40;
constexpr std::size_t kMaxTitleRows = 20;

struct SampledRow {
  std::string_view line;
  std::size_t end = 0;  // In the text, after its terminator.
  std::vector<std::string_view> cells = {};
  std::size_t filled = 0;
  std::size_t width = 0;  // Without empty cells at the end.
};

bool IsEmpty(std::string_view cell) {
  return std::ranges::all_of(
      cell, [](char byte) { return static_cast<unsigned char>(byte) <= ' ' || byte == '"'; });
}

// The first rows that are whole and not blank.
std::vector<SampledRow> SampleRows(std::string_view text, bool is_whole, Dialect dialect) {
  std::vector<SampledRow> rows;
  RowCutter cutter;
  for (std::size_t begin = 0; begin < text.size();) {
    const Chunk chunk = cutter.Cut(text, begin, dialect);
    std::size_t mark = 0;
    std::size_t at = begin;
    for (const std::size_t last_mark : chunk.row_ends) {
      const std::size_t end = begin + chunk.marks[last_mark];
      if (rows.size() == kSampledRows || (end == text.size() && !is_whole) ||
          (chunk.ends_in_quotes && !rows.empty())) {
        return rows;
      }
      SampledRow row{text.substr(at, end - at), std::min(end + 1, text.size())};
      while (row.line.ends_with('\r')) row.line.remove_suffix(1);
      for (; mark <= last_mark; at = begin + chunk.marks[mark++] + 1) {
        row.cells.push_back(text.substr(at, begin + chunk.marks[mark] - at));
        if (IsEmpty(row.cells.back())) continue;
        ++row.filled;
        row.width = row.cells.size();
      }
      // The job reports a quote that never closes, with its line.
      if (chunk.ends_in_quotes) row.end = row.line.data() - text.data();
      if (row.filled != 0) rows.push_back(std::move(row));
    }
    begin += chunk.source_bytes;
  }
  return rows;
}

// A way to read the table.
struct Reading {
  Dialect dialect;
  std::vector<SampledRow> rows;
  std::size_t header = 0;
  std::size_t width = 0;
  double fitting_share = 0;

  auto merit() const { return std::tuple(width > 1, fitting_share); }
};

double FittingShare(std::span<const SampledRow> rows, std::size_t width) {
  const auto fitting = std::ranges::count_if(
      rows, [&](const SampledRow& row) { return row.width <= width && width <= row.cells.size(); });
  return rows.empty() ? 1 : static_cast<double>(fitting) / static_cast<double>(rows.size());
}

// The header is the first row, unless rows that look like a title come before one that fits.
std::size_t FindHeader(std::span<const SampledRow> rows) {
  std::size_t fullest_title = 0;
  for (std::size_t row = 0; row < std::min(rows.size(), kMaxTitleRows); ++row) {
    const bool is_comment = rows[row].line.starts_with("# ");
    const bool fits = FittingShare(rows.subspan(row + 1), rows[row].width) > 0.5;
    if (rows[row].width > 1 && rows[row].filled > fullest_title && fits &&
        (row == 0 || row + 1 < rows.size() || fullest_title <= 1) &&
        (2 * fullest_title <= rows[row].filled || rows[row].filled == rows[row].width) &&
        !(is_comment && rows[row].filled <= 2)) {
      return row;
    }
    if (!is_comment) fullest_title = std::max(fullest_title, rows[row].filled);
    if (fullest_title > 2) break;
  }
  return 0;
}

Reading Read(const TableOptions& options, std::string_view text, bool is_whole, Dialect dialect) {
  Reading reading{dialect, SampleRows(text, is_whole, dialect)};
  if (reading.rows.empty()) return reading;
  std::span<const SampledRow> records = reading.rows;
  reading.width = options.columns.size();
  if (options.columns.empty()) {
    reading.header = FindHeader(records);
    reading.width = records[reading.header].width;
    records = records.subspan(reading.header + 1);
  }
  reading.fitting_share = FittingShare(records, reading.width);
  return reading;
}

bool IsBetter(const Reading& reading, const Reading& best) {
  // One word above lines with semicolons in them heads a table of one column; it is not a title.
  const bool drops_word = reading.header != 0 && reading.rows[0].cells.size() == 1 &&
                          reading.rows[0].line.find(' ') == std::string_view::npos;
  return reading.merit() > best.merit() && reading.fitting_share > 0.5 && !drops_word;
}

// The format's own comes first, and wins a tie.
std::vector<Dialect> Dialects(const TableOptions& options, std::optional<char> delimiter,
                              char terminator) {
  const std::string separators = delimiter        ? std::string(1, *delimiter)
                                 : options.is_csv ? ",;\t|"
                                                  : "\t,;|";
  std::vector<Dialect> dialects;
  if (!options.is_csv) dialects.push_back({terminator, separators[0], true, false});
  for (const char separator : separators) dialects.push_back({terminator, separator, true, true});
  return dialects;
}

std::string NameIn(std::string_view cell) {
  while (cell.ends_with('\r')) cell.remove_suffix(1);
  cell = Trimmed(cell);
  if (!IsQuoted(cell)) return std::string(cell);
  std::string name(cell);
  return std::string(Trimmed({name.data(), WriteUnquoted(name.data(), cell)}));
}

// No column may hide behind another of the same name, or have none.
std::vector<std::string> NamesIn(const SampledRow& header) {
  std::vector<std::string> names;
  std::map<std::string, int> counts, numbers;
  for (const std::string_view cell : std::span(header.cells).first(header.width)) {
    const std::string name = NameIn(cell);
    ++counts[names.emplace_back(name.empty() ? fmt::format("column{}", names.size() + 1) : name)];
  }
  for (std::string& name : names) {
    if (counts[name] > 1) name += fmt::format("_{}", ++numbers[name]);
  }
  return names;
}

}  // namespace

bool ReadTableHeader(const TableOptions& options, bool is_whole, std::string_view& text,
                     FileLayout& layout) {
  std::optional<char> delimiter = options.delimiter;
  // Excel's way to name the separator.
  if (std::string_view rest = text, line = TakeUntil(rest, layout.dialect.terminator);
      line.starts_with("sep=") && (line.size() == 5 || line.substr(4).substr(1) == "\r")) {
    delimiter = delimiter.value_or(line[4]);
    text = rest;
  }
  std::optional<Reading> best;
  for (const Dialect dialect : Dialects(options, delimiter, layout.dialect.terminator)) {
    Reading reading = Read(options, text, is_whole, dialect);
    if (!best || IsBetter(reading, *best)) best = std::move(reading);
    if (best->merit() == std::tuple(true, 1.0) && best->header == 0) break;
  }
  layout.dialect = best->dialect;
  layout.names = options.columns;
  if (!options.columns.empty()) return true;
  if (best->rows.empty()) return is_whole;

  const SampledRow& header = best->rows[best->header];
  layout.names = NamesIn(header);
  layout.header_line = header.line;
  const auto later_cells = std::span(header.cells).first(header.width).subspan(1);
  layout.has_padded_cells = !later_cells.empty() && std::ranges::all_of(later_cells, [](auto cell) {
    return cell.starts_with(' ');
  });
  text.remove_prefix(header.end);
  return true;
}

}  // namespace spillway::records
