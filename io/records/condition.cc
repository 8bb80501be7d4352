#include "condition.h"

#include <array>
#include <compare>
#include <utility>

#include "regex.h"
#include "text_tools.h"

namespace spillway {

constexpr std::string_view kSignBytes = "=!<>~";

std::string_view ConditionField(std::string_view condition) {
  return records::Trimmed(condition.substr(0, condition.find_first_of(kSignBytes)));
}

}  // namespace spillway

namespace spillway::records {
namespace {

// Longer signs come first.
constexpr auto kSigns = std::to_array<std::pair<std::string_view, Relation>>({
    {"!=", Relation::kUnequal},
    {"!~", Relation::kDiffers},
    {"<=", Relation::kAtMost},
    {">=", Relation::kAtLeast},
    {"==", Relation::kEqual},
    {"=~", Relation::kMatches},
    {"=", Relation::kEqual},
    {"<", Relation::kLess},
    {">", Relation::kGreater},
    {"~", Relation::kMatches},
});

template <class Field, class Value, class IsNull>
Stage Compare(Field column, Relation relation, Value wanted, IsNull is_null) {
  return [=](Batch& batch) {
    const auto* const values = batch[column];
    const auto keep = [&](auto test) {
      batch.Keep([&](std::size_t row) { return test(values[row], wanted); });
    };
    const auto keep_ordered = [&](auto test) {
      keep([&](const auto& a, const auto& b) { return test(a, b) && !is_null(a); });
    };
    switch (relation) {
      case Relation::kEqual:
        return keep(std::equal_to());
      case Relation::kUnequal:
        return keep(std::not_equal_to());
      case Relation::kLess:
        return keep_ordered(std::less());
      case Relation::kAtMost:
        return keep_ordered(std::less_equal());
      case Relation::kGreater:
        return keep_ordered(std::greater());
      default:
        return keep_ordered(std::greater_equal());
    }
  };
}

}  // namespace

Condition Condition::Parse(std::string_view text) {
  const std::string_view field = ConditionField(text);
  const std::size_t at = std::min(text.find_first_of(kSignBytes), text.size());
  std::string_view value = text.substr(at);
  for (const auto& [sign, relation] : kSigns) {
    if (field.empty() || !Consume(value, sign)) continue;
    // Spaces after the sign are part of the value, unless there are some before it too.
    if (IsBlank(text[at - 1])) value = Trimmed(value);
    const Condition condition{std::string(field), relation, std::string(value)};
    if (condition.is_ordering() && (value.empty() || value.find_first_of("=<>") == 0)) break;
    if (sign == "=" && value.find_first_of("<>") == 0 && Decimal::Parse(value.substr(1))) break;
    return condition;
  }
  ThrowUsage("--where takes a field, one of = != < <= > >= ~ !~, and a value; not {}",
             Excerpt(text));
}

Stage Condition::Test(TextField column) const {
  if (!is_pattern()) {
    return Compare(column, relation, value, [](std::string_view text) { return text.empty(); });
  }
  return [column, name = field, regex = Regex(value),
          wants_match = relation == Relation::kMatches](Batch& batch) mutable {
    batch.Keep([&](std::size_t row) {
      const std::string_view text = batch[column][row];
      const Regex::Outcome outcome = text.empty() ? Regex::Outcome::kNoMatch : regex.Search(text);
      if (outcome == Regex::Outcome::kTooCostly) {
        batch.Reject(row, fmt::format("{}: {}", name, Regex::kTooCostlyReason));
      }
      return (outcome == Regex::Outcome::kMatch) == wants_match;
    });
  };
}

Stage Condition::Test(NumberField column, Decimal number) const {
  return Compare(column, relation, number, [](Decimal other) { return other.is_null(); });
}

Stage Condition::Test(TimeField column, Instant time) const {
  return Compare(column, relation, time, [](Instant other) { return other == kNoTime; });
}

}  // namespace spillway::records
