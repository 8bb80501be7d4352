// The quantities that are reported, and how each is named and shown.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "results.h"

namespace spillway::tune {

enum class Unit : std::uint8_t { kSeconds, kBytes, kCount };

struct Measure {
  Quantity quantity;
  Unit unit;
  std::string_view field;    // In CSV and JSON.
  std::string_view heading;  // In a table.
  std::string_view title;    // Of a chart.

  std::string Shown(double amount) const;
  // For programs: to the microsecond, or whole.
  double Rounded(double amount) const;
};

std::span<const Measure> Measures();
const Measure& MeasureOf(Quantity quantity);

// The row's median, for people.
std::string Shown(const Row& row, Quantity quantity);

}  // namespace spillway::tune
