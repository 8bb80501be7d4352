#include "targets.h"

#include <initializer_list>

namespace spillway::fuzz {
namespace {

Checks Together(std::initializer_list<Checks> groups) {
  Checks all;
  for (const Checks& group : groups) all.append_range(group);
  return all;
}

}  // namespace

void Target::Run(std::string_view input) const {
  const Check& check = checks[TakeByte(input) % checks.size()];
  check.run(input);
}

Strings Target::Seeds() const {
  Strings seeds;
  for (std::size_t index = 0; index < checks.size(); ++index) {
    for (const std::string& seed : checks[index].seeds) {
      seeds.push_back(static_cast<char>(index) + seed);
    }
  }
  return seeds;
}

const std::vector<Target>& Targets() {
  static const std::vector<Target> targets = {
      {"logs", LogChecks()},
      {"json", JsonChecks()},
      {"tables", TableChecks()},
      {"values", Together({ValueChecks(), SortChecks(), SettingChecks()})},
      {"streams", StreamChecks()},
      {"hadoop", HadoopChecks()},
  };
  return targets;
}

}  // namespace spillway::fuzz
