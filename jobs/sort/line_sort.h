// Sorts and checks plain lines as LC_ALL=C sort does, with GNU sort's flags.
#pragma once

#include <string>
#include <vector>

#include <spillway/main.h>

#include "key_definition.h"

namespace spillway::jobs {

struct LineSortFlags {
  std::vector<std::string> keys;
  std::vector<std::string> separators;  // Each -t that was given.
  KeyModifiers modifiers;               // For the keys that have none of their own.
  bool unique = false;
  bool stable = false;
  bool zero_terminated = false;
  bool merge = false;
  bool check = false;
  bool check_quietly = false;

  bool only_checks() const { return check || check_quietly; }
  char terminator() const { return zero_terminated ? '\0' : '\n'; }
};

// For Program::flags. They point into `flags`.
std::vector<Flag> ListFlags(LineSortFlags& flags);

// Both throw a usage Error for flags that make no sense.
Stats SortLines(const LineSortFlags& flags, const Command& command);
// Stops at the first line out of order, clears `is_sorted`, and under -c warns of that line.
Stats CheckLines(const LineSortFlags& flags, const Command& command, bool& is_sorted);

}  // namespace spillway::jobs
