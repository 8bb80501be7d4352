// Fields by position, as in awk: from 1, or from the end if negative.
#include <algorithm>
#include <cstdlib>
#include <utility>

#include <spillway/scan.h>

#include "cells.h"
#include "syntax.h"
#include "text_tools.h"

namespace spillway::records {
namespace {

// From either end. No position reaches the words between, so they need not all be held.
constexpr std::size_t kMaxPosition = 1 << 15;
constexpr std::size_t kMaxHeldWords = 4 * kMaxPosition;

class PositionalParser final : public Parser {
 public:
  PositionalParser(bool has_delimiter, std::vector<std::pair<int, TextField>> wanted)
      : has_delimiter_(has_delimiter), wanted_(std::move(wanted)) {
    for (const auto& [position, column] : wanted_) {
      needed_words_ = std::max(needed_words_,
                               position < 0 ? kMaxHeldWords : static_cast<std::size_t>(position));
    }
  }

  void Parse(Batch& batch) override { has_delimiter_ ? ParseCells(batch) : ParseWords(batch); }

  bool HasSeen(std::size_t index) const override {
    return std::cmp_less_equal(std::abs(wanted_[index].first), most_fields_);
  }

 private:
  // Past the end if the row is too short.
  static std::size_t IndexAt(int position, std::size_t count) {
    return position < 0 ? count + static_cast<std::size_t>(position)
                        : static_cast<std::size_t>(position - 1);
  }

  void ParseCells(Batch& batch) {
    std::size_t most_fields = most_fields_;
    for (std::size_t row = 0; row < batch.size(); ++row) {
      most_fields = std::max(most_fields, batch.separators[row].size());
    }
    most_fields_ = most_fields;
    for (const auto& wanted : wanted_) {
      const auto [position, column] = wanted;
      std::string_view* const values = batch[column];
      for (std::size_t row = 0; row < batch.size(); ++row) {
        const std::size_t count = batch.separators[row].size();
        const std::size_t index = IndexAt(position, count);
        values[row] = index < count ? CellAt(batch, row, index) : std::string_view();
      }
    }
  }

  void ParseWords(Batch& batch) {
    if (wanted_.empty()) return;
    for (std::size_t row = 0; row < batch.size(); ++row) {
      words_.clear();
      for (const std::string_view word : Words(batch.line(row))) {
        words_.push_back(word);
        if (words_.size() != needed_words_) continue;
        if (needed_words_ != kMaxHeldWords) break;
        words_.erase(words_.begin() + kMaxPosition, words_.end() - kMaxPosition);
      }
      most_fields_ = std::max(most_fields_, words_.size());
      for (const auto& [position, column] : wanted_) {
        const std::size_t index = IndexAt(position, words_.size());
        batch[column][row] = index < words_.size() ? words_[index] : std::string_view();
      }
    }
  }

  bool has_delimiter_;
  std::vector<std::pair<int, TextField>> wanted_;
  std::size_t needed_words_ = 0;
  std::size_t most_fields_ = 0;
  std::vector<std::string_view> words_;
};

class Positional final : public Syntax {
 public:
  Positional(std::optional<char> delimiter, std::vector<std::string> columns,
             const FileStart& sample)
      : delimiter_(delimiter), names_(std::move(columns)) {
    constexpr std::size_t kMaxListed = 1000;
    Dialect dialect;
    std::size_t most = 0;
    for (std::string_view text = OpeningText(sample, dialect); !text.empty();) {
      const std::string_view line = TakeUntil(text, dialect.terminator);
      const auto count =
          delimiter ? std::ranges::count(line, *delimiter) + 1 : std::ranges::distance(Words(line));
      most = std::clamp(static_cast<std::size_t>(count), most, kMaxListed);
    }
    while (names_.size() < most) names_.push_back(std::to_string(names_.size() + 1));
  }

  std::vector<std::string> Names() const override { return names_; }

  std::optional<std::string> Find(std::string_view name) const override {
    if (const auto place = FindName(names_, name)) return std::to_string(*place + 1);
    Consume(name, "$");
    const int position = WholeNumber<std::int16_t>(name).value_or(0);
    return position != 0 ? std::optional(std::to_string(position)) : std::nullopt;
  }

  bool LayOut(const FileStart&, std::string_view&, WantedFields,
              FileLayout& layout) const override {
    layout.dialect.separator = delimiter_.value_or(' ');
    layout.dialect.has_separator = delimiter_.has_value();
    return true;
  }

  std::unique_ptr<Parser> MakeParser(WantedFields wanted) const override {
    std::vector<std::pair<int, TextField>> positions;
    for (const WantedField& field : wanted)
      positions.emplace_back(std::stoi(field.name), field.column);
    return std::make_unique<PositionalParser>(delimiter_.has_value(), std::move(positions));
  }

 private:
  std::optional<char> delimiter_;
  std::vector<std::string> names_;
};

}  // namespace

SyntaxPtr PositionalSyntax(std::optional<char> delimiter, std::vector<std::string> columns,
                           const FileStart& sample) {
  return std::make_shared<Positional>(delimiter, std::move(columns), sample);
}

}  // namespace spillway::records
