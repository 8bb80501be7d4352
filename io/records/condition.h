#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "recipe.h"

namespace spillway::records {

enum class Relation : std::uint8_t {
  kEqual,
  kUnequal,
  kLess,
  kAtMost,
  kGreater,
  kAtLeast,
  kMatches,
  kDiffers,
};

// FIELD, a relation and a value, as --where takes them. Null equals only the empty value, matches
// no pattern, and is neither less nor greater than anything. != and !~ keep all that = and ~ drop.
struct Condition {
  // Throws Error(kUsage) if the text is malformed.
  static Condition Parse(std::string_view text);

  bool is_pattern() const { return relation >= Relation::kMatches; }
  bool is_ordering() const { return relation >= Relation::kLess && !is_pattern(); }

  // Each keeps the rows that meet the condition, with the value read as the field's type.
  Stage Test(TextField column) const;
  Stage Test(NumberField column, Decimal number) const;
  Stage Test(TimeField column, Instant time) const;

  std::string field;
  Relation relation = Relation::kEqual;
  std::string value;
  bool is_of_time = false;
};

}  // namespace spillway::records
