#include "decimal_mark.h"

#include <utility>

#include "text_tools.h"

namespace spillway::records {
namespace {

bool TakeThousandsMark(std::string_view& text, char decimal_mark) {
  for (const std::string_view mark :
       {decimal_mark == '.' ? "," : ".", " ", "'", "\u2019", "\u00A0", "\u202F"}) {
    if (Consume(text, mark)) return true;
  }
  return false;
}

// Insisting on groups of three catches the wrong choice of mark.
std::optional<std::string> PlainNumber(std::string_view text, char mark) {
  text = Trimmed(text);
  std::string plain = Consume(text, "-") || Consume(text, "\u2212") ? "-" : "";
  if (plain.empty()) Consume(text, "+");
  const std::string_view first_group = TakeDigits(text);
  plain += first_group;
  while (TakeThousandsMark(text, mark)) {
    const std::string_view group = TakeDigits(text);
    if (group.size() != 3 || first_group.empty() || first_group.size() > 3 || first_group[0] == '0')
      return std::nullopt;
    plain += group;
  }
  if (Consume(text, {&mark, 1})) plain += '.';
  plain += text;
  return Decimal::LooksLikeOne(plain) ? std::optional(std::move(plain)) : std::nullopt;
}

}  // namespace

std::optional<char> ParseDecimalMark(std::string_view name) {
  if (name.empty()) return std::nullopt;
  if (name == "point" || name == ".") return '.';
  if (name == "comma" || name == ",") return ',';
  ThrowUsage("--decimal takes point or comma, not {}", Excerpt(name));
}

bool IsGroupedNumber(std::string_view text) {
  return PlainNumber(text, '.') || PlainNumber(text, ',');
}

Stage MakeNumbersPlain(std::string name, TextField from, TextField to, char mark) {
  return [name = std::move(name), from, to, mark](Batch& batch) {
    for (const std::size_t row : batch.live()) {
      const std::string_view text = batch[from][row];
      const std::optional<std::string> plain = PlainNumber(text, mark);
      batch[to][row] = plain ? batch.Store(*plain) : text;
      if (!plain && IsGroupedNumber(text)) {
        batch.Reject(row, fmt::format("{}: {} is not a number with a decimal {}", name,
                                      Excerpt(text), mark == '.' ? "point" : "comma"));
      }
    }
  };
}

Stage RejectDoubtfulPoints(std::string name, TextField texts) {
  return [name = std::move(name), texts](Batch& batch) {
    if (batch.file->layout.dialect.separator != ';') return;
    for (const std::size_t row : batch.live()) {
      const std::string_view text = Trimmed(batch[texts][row]);
      if (text.size() > 4 && text[text.size() - 4] == '.' && PlainNumber(text, ',')) {
        batch.Reject(row, fmt::format("{}: {} may have a point between thousands; give --decimal "
                                      "point or --decimal comma",
                                      name, Excerpt(text)));
      }
    }
  };
}

}  // namespace spillway::records
