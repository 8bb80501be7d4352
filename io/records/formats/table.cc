// CSV and TSV. Each file has its own header, and may have its own separator.
#include <algorithm>
#include <map>
#include <utility>

#include "cells.h"
#include "syntax.h"
#include "table_header.h"
#include "total_row.h"

namespace spillway::records {
namespace {

std::string_view WithoutTsvEscapes(std::string_view cell, Batch& batch) {
  std::size_t at = cell.find("\\x");
  if (at == cell.npos) return cell;
  char* const begin = batch.Allocate(cell.size());
  char* to = begin;
  for (; at != cell.npos; at = cell.find("\\x")) {
    const std::optional<char> escaped = TsvEscapeAt(cell.substr(at));
    to = detail::Store(detail::Copy(to, cell.substr(0, at)), escaped.value_or('\\'));
    cell.remove_prefix(at + (escaped ? kTsvEscapes[0].size() : 1));
  }
  return {begin, detail::Copy(to, cell)};
}

std::string_view Unquoted(std::string_view cell, Batch& batch) {
  if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"') {
    const std::string_view inside = cell.substr(1, cell.size() - 2);
    if (detail::FindInPadded(inside, '"') == inside.size()) return inside;
    char* const to = batch.Allocate(inside.size());
    if (char* const end = detail::DropEscapes(inside, '"', to)) return {to, end};
  }
  const std::string_view trimmed = Trimmed(cell);
  if (!IsQuoted(trimmed)) return cell;
  char* const to = batch.Allocate(trimmed.size());
  return {to, WriteUnquoted(to, trimmed)};
}

class TableParser final : public Parser {
 public:
  TableParser(bool is_csv, WantedFields wanted)
      : is_csv_(is_csv), wanted_(wanted.begin(), wanted.end()) {}

  void Parse(Batch& batch) override {
    const FileLayout& layout = batch.file->layout;
    CheckRows(batch, layout);
    // TSV must read back whatever it was given.
    if (is_csv_) RejectTotalRows(batch);
    batch.DropLeavers();
    if (batch.live().empty()) return;
    const std::string_view text(batch.text + batch.starts[0],
                                batch.text + batch.ends[batch.size() - 1]);
    const bool has_quotes = !wanted_.empty() && text.contains('"');
    const bool has_escapes = !is_csv_ && !wanted_.empty() && text.contains('\\');
    for (std::size_t index = 0; index < wanted_.size(); ++index) {
      std::string_view* const values = batch[wanted_[index].column];
      const auto update = [&](auto change) {
        for (const std::size_t row : batch.live()) values[row] = change(values[row], row);
      };
      const std::size_t place = layout.wanted_places[index];
      update([&](std::string_view, std::size_t row) { return CellAt(batch, row, place); });
      if (layout.has_padded_cells)
        update([](std::string_view cell, auto) { return Trimmed(cell); });
      if (has_quotes) {
        update([&](std::string_view cell, auto) {
          return *cell.data() == '"' || *cell.data() == ' ' ? Unquoted(cell, batch) : cell;
        });
      }
      if (has_escapes) {
        update([&](std::string_view cell, auto) { return WithoutTsvEscapes(cell, batch); });
      }
    }
  }

 private:
  static void CheckRows(Batch& batch, const FileLayout& layout) {
    const std::size_t width = layout.names.size();
    const char separator = layout.dialect.separator;
    const std::string_view header = width > 1 ? layout.header_line : std::string_view();
    // Few records begin as the header does, or with two empty cells.
    const auto header_start = header.size() >= 4 ? detail::Load<std::uint32_t>(header.data()) : 0;
    for (std::size_t row = 0; row < batch.size(); ++row) {
      const std::string_view line = batch.line(row);
      const char* const first = line.data();
      const bool may_be_blank = first[0] == separator || first[0] == ' ' ||
                                (first[0] == '"' && first[1] == '"') || line.size() < 4;
      if (may_be_blank || detail::Load<std::uint32_t>(first) == header_start) [[unlikely]] {
        // Files that were joined repeat the header.
        const auto is_filler = [=](char byte) {
          return byte == separator || byte == ' ' || byte == '"';
        };
        // With one column, "" is the only way to write a null.
        if (line == header ||
            ((width > 1 || line != "\"\"") && std::ranges::all_of(line, is_filler) &&
             HasOnlyEmptyCells(batch, row, 0))) {
          batch.MarkBlank(row);
        }
      }
      if (batch.has_text_after_quote) [[unlikely]]
        CheckQuotes(batch, row, layout);
      if (batch.separators[row].size() != width) [[unlikely]]
        CheckWidth(batch, row, width);
    }
  }

  static bool HasOnlyEmptyCells(const Batch& batch, std::size_t row, std::size_t from) {
    for (std::size_t index = from; index < batch.separators[row].size(); ++index) {
      const std::string_view cell = Trimmed(CellAt(batch, row, index));
      if (!cell.empty() && cell != "\"\"") return false;
    }
    return true;
  }

  static void CheckWidth(Batch& batch, std::size_t row, std::size_t width) {
    const std::size_t count = batch.separators[row].size();
    if (count > width && HasOnlyEmptyCells(batch, row, width)) return;
    const bool has_odd_quote =
        !batch.file->HasQuotes() && std::ranges::count(batch.line(row), '"') % 2 == 1;
    batch.Reject(row,
                 fmt::format("{} field{} instead of {}{}", count, count == 1 ? "" : "s", width,
                             has_odd_quote ? "; --format csv reads cells that span lines" : ""));
  }

  // A quote that was never closed swallows lines until another one ends it in mid-cell.
  static void CheckQuotes(Batch& batch, std::size_t row, const FileLayout& layout) {
    for (std::size_t index = 0; index < batch.separators[row].size(); ++index) {
      const std::string_view cell = Trimmed(CellAt(batch, row, index));
      if (cell.contains(layout.dialect.terminator) && !IsQuoted(cell)) {
        return batch.Reject(row, "a quote opens here and never closes", true);
      }
    }
  }

  bool is_csv_;
  std::vector<WantedField> wanted_;
};

// FindName for many names. Otherwise wanting every column of a wide table would take long.
class NameIndex {
 public:
  explicit NameIndex(std::span<const std::string> names = {}) : names_(names) {
    for (std::size_t place = 0; place < names.size(); ++place) places_.emplace(names[place], place);
  }

  std::optional<std::size_t> Find(std::string_view name) const {
    const auto found = places_.find(name);
    return found != places_.end() ? found->second : FindName(names_, name);
  }

 private:
  std::span<const std::string> names_;
  std::map<std::string_view, std::size_t> places_;
};

class Table final : public Syntax {
 public:
  Table(TableOptions options, const FileStart& sample) : options_(std::move(options)) {
    FileLayout layout;
    std::string_view text = OpeningText(sample, layout.dialect);
    ReadTableHeader(options_, sample.name, true, text, layout);
    names_ = std::move(layout.names);
    index_ = NameIndex(names_);
  }

  std::vector<std::string> Names() const override { return names_; }

  // An input without rows has no header either, and cannot show a name to be wrong.
  std::optional<std::string> Find(std::string_view name) const override {
    if (names_.empty()) return std::string(name);
    const std::optional<std::size_t> place = index_.Find(Trimmed(name));
    return place ? std::optional(names_[*place]) : std::nullopt;
  }

  bool may_have_quotes() const override { return true; }

  bool LayOut(const FileStart& start, std::string_view& text, WantedFields wanted,
              FileLayout& layout) const override {
    if (!ReadTableHeader(options_, start.name, start.is_whole, text, layout)) return false;
    if (layout.names.empty()) return true;
    const NameIndex index(layout.names);
    for (const WantedField& field : wanted) {
      const std::optional<std::size_t> place = index.Find(field.name);
      if (!place) ThrowNoField(start.name, field.name, layout.names);
      layout.wanted_places.push_back(*place);
    }
    return true;
  }

  std::unique_ptr<Parser> MakeParser(WantedFields wanted) const override {
    return std::make_unique<TableParser>(options_.is_csv, wanted);
  }

 private:
  TableOptions options_;
  std::vector<std::string> names_;
  NameIndex index_;
};

}  // namespace

SyntaxPtr TableSyntax(bool is_csv, std::optional<char> delimiter, std::vector<std::string> columns,
                      std::uint64_t header_line, const FileStart& sample) {
  return std::make_shared<Table>(TableOptions{is_csv, delimiter, std::move(columns), header_line},
                                 sample);
}

}  // namespace spillway::records
