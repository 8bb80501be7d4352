// The functions and constants of ${...}.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "value.h"

namespace spillway::workflow {

class Evaluation;

struct Function {
  std::string_view name;
  std::size_t argument_count;
  Value (*call)(Evaluation&, std::span<const Value> arguments);
};

// Throws Error(kUsage) if there is none.
const Function& FunctionNamed(std::string_view name);
std::optional<Value> ConstantNamed(std::string_view name);

}  // namespace spillway::workflow
