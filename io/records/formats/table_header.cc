#include "table_header.h"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "cells.h"
#include "row_cutter.h"

namespace spillway::records {
namespace {

constexpr std::size_t kSampledRows = 40;
constexpr std::size_t kSampledCells = 2 * kMaxFields;
constexpr std::size_t kMaxTitleRows = 20;

struct SampledRow {
  std::string_view line;
  std::size_t end = 0;  // In the text, after its terminator.
  bool follows_blank = false;
  std::vector<std::string> cells = {};
  std::size_t filled = 0;
  std::size_t width = 0;  // Without empty cells at the end.
  bool is_padded = false;

  // Names and values may begin with # too, but they are not prose.
  bool is_comment() const {
    return line.starts_with('#') && (filled == 1 || (line.starts_with("# ") && is_padded));
  }
};
using SampledRows = std::span<const SampledRow>;

void AddCell(SampledRow& row, std::string_view written) {
  while (written.ends_with('\r')) written.remove_suffix(1);
  const std::string_view trimmed = Trimmed(written);
  std::string& cell = row.cells.emplace_back(trimmed);
  if (IsQuoted(trimmed))
    cell = std::string(Trimmed({cell.data(), WriteUnquoted(cell.data(), trimmed)}));
  if (std::ranges::all_of(cell, [](unsigned char byte) { return byte <= ' '; }))
    return cell.clear();
  ++row.filled;
  row.width = row.cells.size();
  row.is_padded |= trimmed != written;
}

// The first rows that are whole and not blank.
std::vector<SampledRow> SampleRows(std::string_view text, bool is_whole, Dialect dialect) {
  std::vector<SampledRow> rows;
  RowCutter cutter;
  bool follows_blank = false;
  std::size_t cells = 0;
  for (std::size_t begin = 0; begin < text.size();) {
    const Chunk chunk = cutter.Cut(text, begin, dialect);
    std::size_t mark = 0;
    std::size_t at = begin;
    for (const std::size_t last_mark : chunk.row_ends) {
      const std::size_t end = begin + chunk.marks[last_mark];
      if (rows.size() == kSampledRows || cells > kSampledCells ||
          (end == text.size() && !is_whole) || (chunk.ends_in_quotes && !rows.empty())) {
        return rows;
      }
      SampledRow row{text.substr(at, end - at), std::min(end + 1, text.size()), follows_blank};
      while (row.line.ends_with('\r')) row.line.remove_suffix(1);
      for (; mark <= last_mark; at = begin + chunk.marks[mark++] + 1) {
        AddCell(row, text.substr(at, begin + chunk.marks[mark] - at));
      }
      // The job reports a quote that never closes, with its line.
      if (chunk.ends_in_quotes) row.end = row.line.data() - text.data();
      follows_blank = row.filled == 0;
      if (row.filled == 0) continue;
      cells += row.cells.size();
      rows.push_back(std::move(row));
    }
    begin += chunk.source_bytes;
  }
  return rows;
}

// These only tell a header from a record. No value is ever read by its look.
enum class Look : std::uint8_t { kEmpty, kText, kYear, kNumber, kDateOrAddress };

Look LookOf(const SampledRow& row, std::size_t column) {
  if (column >= row.width || row.cells[column].empty()) return Look::kEmpty;
  const std::string& cell = row.cells[column];
  if (std::ranges::none_of(cell, IsDigit) ||
      cell.find_first_not_of("0123456789+-.,:/ TZ") != cell.npos || cell[0] == 'T' ||
      cell[0] == 'Z') {
    return Look::kText;
  }
  if (cell.size() == 4 && (cell.starts_with("19") || cell.starts_with("20")) &&
      WholeNumber<int>(cell))
    return Look::kYear;
  return cell.find_first_not_of("0123456789.,", 1) == cell.npos ? Look::kNumber
                                                                : Look::kDateOrAddress;
}

// Whether the first row has a name above a column of figures.
bool StartsWithHeader(SampledRows rows) {
  for (std::size_t column = 0; column < rows[0].width; ++column) {
    const auto look = [=](const SampledRow& row) { return LookOf(row, column); };
    const SampledRows below = rows.subspan(1);
    if (look(rows[0]) == Look::kText && !std::ranges::contains(below, Look::kText, look) &&
        std::ranges::count(below, Look::kEmpty, look) != std::ssize(below)) {
      return true;
    }
  }
  return false;
}

// Whether the first row has figures, and no cell that stands out from those below it.
bool StartsWithRecord(SampledRows rows) {
  bool has_figures = false;
  for (std::size_t column = 0; column < rows[0].width; ++column) {
    const auto look = [=](const SampledRow& row) { return LookOf(row, column); };
    if (look(rows[0]) == Look::kEmpty) continue;
    if (!std::ranges::contains(rows.subspan(1), look(rows[0]), look)) return false;
    has_figures |= look(rows[0]) != Look::kText;
  }
  return has_figures;
}

double FittingShare(SampledRows rows, std::size_t width) {
  const auto fitting = std::ranges::count_if(
      rows, [&](const SampledRow& row) { return row.width <= width && width <= row.cells.size(); });
  return rows.empty() ? 1 : static_cast<double>(fitting) / static_cast<double>(rows.size());
}

// A way to read the table.
struct TrialReading {
  Dialect dialect;
  std::vector<SampledRow> rows;
  std::size_t header = 0;
  bool is_title_doubtful = false;  // It may be the header, above records with too many cells.
  std::size_t width = 0;
  double fitting_share = 0;

  bool is_table() const { return width > 1 && fitting_share > 0.5; }
  // A reading that needs no title is not beaten for the sake of a few bad rows.
  auto merit() const {
    return std::tuple(is_table(), header == 0 && fitting_share > 0.9, fitting_share);
  }
};

// The header is the first row that is as wide as most below it, if all above it are narrower.
void FindHeader(TrialReading& reading) {
  const SampledRows rows = reading.rows;
  std::size_t fullest_title = 0;
  for (std::size_t index = 0; index < std::min(rows.size(), kMaxTitleRows); ++index) {
    const SampledRow& row = rows[index];
    const SampledRows below = rows.subspan(index + 1);
    if (row.is_comment() && !below.empty() && (below[0].is_comment() || StartsWithHeader(below)))
      continue;
    if (row.width > 1 && row.filled > fullest_title && FittingShare(below, row.width) > 0.5) {
      if (index == 0 || StartsWithRecord(rows.subspan(index))) return;
      const bool is_set_apart = row.follows_blank || fullest_title == 0;
      if (below.empty() && !is_set_apart && fullest_title > 1) return;
      // Spreadsheets fill a title's row up with empty cells.
      const bool is_filled_up = 2 * fullest_title < row.filled && rows[0].cells.size() >= row.width;
      const bool is_above_header =
          2 * fullest_title <= row.filled && StartsWithHeader(rows.subspan(index));
      reading.header = index;
      reading.is_title_doubtful = !is_set_apart && !is_filled_up && !is_above_header;
      return;
    }
    if (!row.is_comment()) fullest_title = std::max(fullest_title, row.filled);
  }
}

// A header may end with columns that have values but no name.
std::size_t HeaderWidth(const SampledRow& header, SampledRows records) {
  std::size_t width = header.width;
  for (const SampledRow& row : records) {
    if (row.width <= header.cells.size()) width = std::max(width, row.width);
  }
  return width;
}

TrialReading Read(const TableOptions& options, std::string_view text, bool is_whole,
                  Dialect dialect) {
  TrialReading reading{dialect, SampleRows(text, is_whole, dialect)};
  if (reading.rows.empty()) return reading;
  SampledRows records = reading.rows;
  reading.width = options.columns.size();
  if (options.columns.empty()) {
    if (options.header_line == 0) FindHeader(reading);
    records = records.subspan(reading.header + 1);
    reading.width = HeaderWidth(reading.rows[reading.header], records);
  }
  reading.fitting_share = FittingShare(records, reading.width);
  return reading;
}

std::string SeparatorName(const TrialReading& reading) {
  const char separator = reading.dialect.separator;
  return separator == ','   ? "comma"
         : separator == ';' ? "semicolon"
         : separator == '|' ? "pipe"
                            : "tab";
}

// One word above lines with semicolons in them heads a table of one column; it is not a title.
bool MayBeOneColumn(const TrialReading& reading) {
  return reading.header != 0 && reading.rows[0].cells.size() == 1 &&
         (reading.is_title_doubtful || !reading.rows[0].line.contains(' '));
}

// The format's own separator stays, unless another makes a better table.
TrialReading ChooseReading(const TableOptions& options, std::string_view file_name, bool is_whole,
                           std::string_view text, char terminator) {
  const std::string separators = options.delimiter ? std::string(1, *options.delimiter)
                                 : options.is_csv  ? ",;\t|"
                                                   : "\t,;|";
  // Only spreadsheets put quotes around the cells of a TSV file.
  TrialReading best =
      Read(options, text, is_whole, {terminator, separators[0], true, options.is_csv});
  std::optional<TrialReading> rival;
  for (const char separator : separators.substr(options.is_csv ? 1 : 0)) {
    const bool is_own = separator == separators[0];
    // A tab is seldom text, so it needs no second opinion.
    if (!is_own && !options.is_csv && best.is_table()) break;
    TrialReading reading = Read(options, text, is_whole, {terminator, separator, true, true});
    if (!reading.is_table() || (!is_own && MayBeOneColumn(reading))) continue;
    if (reading.merit() > best.merit()) {
      best = std::move(reading);
      rival.reset();
    } else if (!is_own && reading.merit() == best.merit() && reading.rows.size() > 1) {
      rival = std::move(reading);
    }
  }
  if (rival) {
    ThrowUsage("{} splits evenly at either separator; give --delimiter {} or --delimiter {}",
               file_name, SeparatorName(best), SeparatorName(*rival));
  }
  return best;
}

// Excel's way to name the separator.
std::optional<char> TakeSeparatorLine(std::string_view& text, char terminator) {
  std::string_view rest = text;
  std::string_view line = TakeUntil(rest, terminator);
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (!Consume(line, "sep=") || line.size() != 1) return std::nullopt;
  text = rest;
  return line[0];
}

// `text` is all of the file's start, for line numbers.
void RefuseDoubtfulHeader(const TrialReading& reading, std::string_view file_name,
                          std::string_view text) {
  const auto line_number = [&](const SampledRow& row) {
    return 1 + std::count(text.data(), row.line.data(), reading.dialect.terminator);
  };
  const SampledRow& first = reading.rows[0];
  const std::string cells = Excerpt(fmt::format("{}", fmt::join(first.cells, ",")));
  if (reading.is_title_doubtful) {
    ThrowUsage(
        "{0}:{1}: {2} may be a title, or a header with too few names; give --header-line {3} "
        "or --header-line {1}",
        file_name, line_number(first), cells, line_number(reading.rows[reading.header]));
  }
  if (StartsWithRecord(reading.rows)) {
    ThrowUsage(
        "{0}:{1}: {2} looks like a record; name the fields with --columns, or give "
        "--header-line {1} if it is the header",
        file_name, line_number(first), cells);
  }
}

// Otherwise all of the rows before the first LF would pass for the header.
void RefuseMixedLineEnds(const TrialReading& reading, std::string_view file_name) {
  const std::string_view line = reading.rows[0].line;
  const std::string_view before_return = line.substr(0, line.find('\r'));
  if (before_return != line && std::ranges::count(before_return, '"') % 2 == 0) {
    throw Error(
        ErrorCode::kBadInput,
        fmt::format("{} ends some lines with CR and others with LF; pipe it through tr '\\r' '\\n'",
                    file_name));
  }
}

// No column may hide behind another of the same name, or have none.
std::vector<std::string> NamesIn(const SampledRow& header, std::size_t width) {
  std::vector<std::string> names;
  std::map<std::string, int> counts, numbers;
  for (const std::string& name : std::span(header.cells).first(width)) {
    ++counts[names.emplace_back(name.empty() ? fmt::format("column{}", names.size() + 1) : name)];
  }
  for (std::string& name : names) {
    if (counts[name] > 1) name += fmt::format("_{}", ++numbers[name]);
  }
  return names;
}

}  // namespace

bool ReadTableHeader(TableOptions options, std::string_view file_name, bool is_whole,
                     std::string_view& text, FileLayout& layout) {
  const std::string_view all_text = text;
  const char terminator = layout.dialect.terminator;
  const std::optional<char> declared = TakeSeparatorLine(text, terminator);
  if (!options.delimiter) options.delimiter = declared;
  for (std::uint64_t line = declared ? 2 : 1; line < options.header_line && !text.empty(); ++line) {
    TakeUntil(text, terminator);
  }
  const TrialReading reading = ChooseReading(options, file_name, is_whole, text, terminator);
  layout.dialect = reading.dialect;
  layout.names = options.columns;
  const bool has_header = options.columns.empty() || options.header_line != 0;
  if (reading.rows.empty()) {
    if (is_whole && options.header_line > 1 && !all_text.empty()) {
      ThrowUsage("{} ends before --header-line {}", file_name, options.header_line);
    }
    return is_whole || !has_header;
  }

  const SampledRow& header = reading.rows[reading.header];
  if (text.data() + header.end == header.line.data()) return true;  // Its quote never closes.
  if (!has_header && !std::ranges::equal(header.cells, options.columns, EqualIgnoringCase))
    return true;
  RefuseMixedLineEnds(reading, file_name);
  if (header.cells.size() > kMaxFields) {
    throw Error(ErrorCode::kLimit,
                fmt::format("the header of {} has more than {} fields", file_name, kMaxFields));
  }
  if (options.columns.empty()) {
    if (options.header_line == 0) RefuseDoubtfulHeader(reading, file_name, all_text);
    layout.names = NamesIn(header, reading.width);
  }
  layout.header_line = header.line;
  layout.has_padded_cells = header.is_padded;
  text.remove_prefix(header.end);
  return true;
}

}  // namespace spillway::records
