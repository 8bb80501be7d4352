#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "expression.h"
#include "place.h"

namespace spillway::workflow {

// Text with ${...} in it.
struct Template {
  // No file that we read may have this byte.
  static constexpr char kSlot = '\0';

  // Throws Error(kUsage).
  static Template Parse(std::string_view text, const Place& place);
  // The same as ${name}, whatever characters that has.
  static Template OfParameter(const std::string& name, const Place& place);

  // Cuts at spaces outside quotes. What an expression gives later stays inside its word.
  std::vector<Template> SplitIntoWords() const;
  // These two, with `between` between them.
  Template Joined(std::string_view between, const Template& next) const;

  std::string skeleton = {};  // With a slot for each expression.
  std::vector<Expression> expressions = {};
  Place place = {};
};

}  // namespace spillway::workflow
