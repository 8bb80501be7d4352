// Numbers as people write them: with a decimal comma, or with marks between the thousands.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "recipe.h"

namespace spillway::records {

// The mark that --decimal names, if it was given. Throws Error(kUsage).
std::optional<char> ParseDecimalMark(std::string_view name);

// Whether the text is a number under either mark.
bool IsGroupedNumber(std::string_view text);

// Rewrites such numbers as Decimal::Parse takes them. Text that is no number at all stays as it is.
Stage MakeNumbersPlain(std::string name, TextField from, TextField to, char mark);

// Spreadsheets separate with semicolons where the decimal mark is a comma, and there 7.000 is 7000.
Stage RejectDoubtfulPoints(std::string name, TextField texts);

}  // namespace spillway::records
