#pragma once

#include <span>
#include <string>
#include <string_view>

#include <spillway/main.h>

namespace spillway::detail {

struct HelpEntry {
  std::string_view group;
  std::string_view names;  // Like "-o,--output".
  std::string_view value_name;
  std::string_view help;
  bool required = false;
};

// What --help prints. Groups come in the order of their first entries.
std::string HelpText(const Program& program, std::string_view name,
                     std::span<const HelpEntry> entries);

}  // namespace spillway::detail
