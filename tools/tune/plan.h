#pragma once

#include <cstddef>
#include <limits>
#include <map>
#include <vector>

#include "setting.h"

namespace spillway::tune {

inline constexpr double kNoTimeLimit = std::numeric_limits<double>::infinity();

// What to measure.
struct Plan {
  // Rising values without repeats. All their combinations are tried; without any, tune searches.
  std::map<Knob, std::vector<Value>> lists = {};
  std::size_t repeats = 5;
  double budget_seconds = kNoTimeLimit;

  bool searches() const { return lists.empty(); }
};

}  // namespace spillway::tune
