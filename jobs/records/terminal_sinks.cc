#include "terminal_sinks.h"

#include <algorithm>
#include <clocale>
#include <cwchar>
#include <memory>
#include <string>
#include <utility>

#include <spillway/cell_text.h>
#include <spillway/error.h>

namespace spillway::jobs {
namespace {

constexpr std::ptrdiff_t kMeasuredRows = 1000;
constexpr std::size_t kMeasuredBytes = 1 << 20;
// One very long cell does not push all the other rows apart.
constexpr std::size_t kMaxWidth = 80;

// How many columns of a terminal the text takes.
std::size_t Width(std::string_view text) {
  if (std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; })) return text.size();
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(utf8);
  std::size_t width = 0;
  while (!text.empty()) {
    std::mbstate_t state{};
    wchar_t character = L'?';
    const std::size_t bytes = std::mbrtowc(&character, text.data(), text.size(), &state);
    width += static_cast<std::size_t>(std::abs(wcwidth(character)));
    text.remove_prefix(bytes - 1 < text.size() ? bytes : 1);
  }
  uselocale(before);
  return width;
}

// Calls visit(piece, the tab or LF after it) for each piece of whole lines.
template <class Visit>
void ForEachCell(std::string_view lines, Visit visit) {
  while (!lines.empty()) {
    const auto end = static_cast<std::size_t>(
        std::ranges::find_if(lines, [](char byte) { return byte == '\t' || byte == '\n'; }) -
        lines.begin());
    visit(lines.substr(0, end), end < lines.size() ? lines[end] : '\n');
    lines.remove_prefix(std::min(end + 1, lines.size()));
  }
}

class RewritingSink : public Sink {
 public:
  explicit RewritingSink(SinkPtr sink) : sink_(std::move(sink)) {}

  void Open(bool from_map, std::uint32_t parts) override { sink_->Open(from_map, parts); }
  void Commit() override { sink_->Commit(); }
  void Abort() noexcept override { sink_->Abort(); }

 protected:
  SinkPtr sink_;
  ByteBuffer rewritten_;
};

class Table final : public RewritingSink {
 public:
  Table(SinkPtr sink, std::vector<OutputColumn> columns)
      : RewritingSink(std::move(sink)), columns_(std::move(columns)) {}

  void Write(Part, std::string_view, std::string_view lines) override {
    held_ += lines;
    if (!widths_.empty() || held_.size() > kMeasuredBytes ||
        std::ranges::count(held_, '\n') > kMeasuredRows) {
      Flush();
    }
  }

  void Commit() override {
    Flush();
    sink_->Commit();
  }

 private:
  void Measure() {
    widths_.resize(std::max<std::size_t>(columns_.size(), 1));
    std::size_t column = 0;
    std::ptrdiff_t rows = 0;
    ForEachCell(std::string_view(held_).substr(0, kMeasuredBytes),
                [&](std::string_view cell, char end) {
                  if (rows > kMeasuredRows) return;
                  widths_[column] = std::clamp(Width(cell), widths_[column], kMaxWidth);
                  column = end == '\n' ? 0 : column + 1;
                  rows += end == '\n' ? 1 : 0;
                });
  }

  void Flush() {
    if (widths_.empty()) Measure();
    rewritten_.Truncate(0);
    std::size_t column = 0;
    std::size_t spaces = 0;  // Owed, but not written at the end of a line.
    ForEachCell(held_, [&](std::string_view cell, char end) {
      const std::size_t padding = widths_[column] - std::min(widths_[column], Width(cell));
      const bool is_number = column < columns_.size() && columns_[column].is_number;
      spaces += is_number ? padding : 0;
      if (!cell.empty()) rewritten_.Append(std::string(std::exchange(spaces, 0), ' '));
      rewritten_.Append(cell);
      spaces = end == '\n' ? 0 : spaces + 2 + (is_number ? 0 : padding);
      column = end == '\n' ? 0 : column + 1;
      if (end == '\n') rewritten_.Append(end);
    });
    held_.clear();
    sink_->Write({}, "", rewritten_.view());
  }

  std::vector<OutputColumn> columns_;
  std::vector<std::size_t> widths_;
  std::string held_;
};

class Printable final : public RewritingSink {
 public:
  using RewritingSink::RewritingSink;

  void Write(Part part, std::string_view name, std::string_view lines) override {
    rewritten_.Truncate(0);
    ForEachCell(lines, [&](std::string_view cell, char end) {
      AppendPrintable(rewritten_, cell);
      rewritten_.Append(end);
    });
    sink_->Write(part, name, rewritten_.view());
  }
};

}  // namespace

SinkPtr TableSink(SinkPtr sink, std::vector<OutputColumn> columns) {
  if (sink->KeepsPartsApart()) throw Error(ErrorCode::kUsage, "a table cannot go to --output-dir");
  return std::make_shared<Table>(std::move(sink), std::move(columns));
}

SinkPtr PrintableSink(SinkPtr sink) { return std::make_shared<Printable>(std::move(sink)); }

}  // namespace spillway::jobs
