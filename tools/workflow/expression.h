// The syntax of what stands between ${ and }.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "value.h"

namespace spillway::workflow {

struct Expression {
  enum class Kind : std::uint8_t { kLiteral, kParameter, kCall, kOperator };

  Kind kind = Kind::kLiteral;
  // An operator goes by its symbol: "==" for eq, "[" for a key, and "?" for a choice.
  std::string name = {};
  std::vector<Expression> operands = {};
  Value literal = {};
};

// Takes an expression and its closing brace from the front of `text`. Throws Error(kUsage), also
// for a function that does not exist.
Expression TakeExpression(std::string_view& text);

}  // namespace spillway::workflow
