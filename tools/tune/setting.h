// What can be tuned, and one choice of values for it.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include <spillway/options.h>

namespace spillway::tune {

enum class Knob : std::uint8_t {
  kSortMb,
  kSpillPercent,
  kSortFactor,
  kThreads,
  kReducers,
  kSplitSize,
  kSpillCodec,
  kCombiner,
  kSpill,  // Never listed; a sweep of the sort factor implies it.
};

inline constexpr std::array kListedKnobs = {
    Knob::kSortMb,   Knob::kSpillPercent, Knob::kSortFactor, Knob::kThreads,
    Knob::kReducers, Knob::kSplitSize,    Knob::kSpillCodec, Knob::kCombiner};

struct Value {
  double number = 0;  // Bytes for a size, and a word's place among the choices.
  std::string text;   // As the flag takes it. It needs no quotes in a shell.

  bool operator==(const Value& other) const { return number == other.number; }
  std::partial_ordering operator<=>(const Value& other) const { return number <=> other.number; }
};

// What is to differ from the job as given.
using Setting = std::map<Knob, Value>;

std::string_view FlagOf(Knob knob);       // Like "--sort-mb".
std::string ColumnOf(Knob knob);          // Like "sort_mb".
std::string_view HadoopKeyOf(Knob knob);  // Empty if there is none.
bool TakesNumbers(Knob knob);

// Throws Error(kUsage) for a value that every job would refuse.
Value ParseValue(Knob knob, std::string_view text);
Value ValueIn(const Options& options, Knob knob);

// Like "--sort-mb 4 --sort-factor 10".
std::string FlagsFor(const Setting& setting);
Setting Without(Setting setting, Knob knob);

}  // namespace spillway::tune
