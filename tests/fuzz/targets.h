#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "check.h"

namespace spillway::fuzz {

// Related checks that are fuzzed together. An input's first byte chooses among them.
struct Target {
  std::string name;
  Checks checks;

  void Run(std::string_view input) const;
  Strings Seeds() const;
};

const std::vector<Target>& Targets();

Checks HadoopChecks();
Checks JsonChecks();
Checks LogChecks();
Checks SettingChecks();
Checks SortChecks();
Checks StreamChecks();
Checks TableChecks();
Checks ValueChecks();

}  // namespace spillway::fuzz
