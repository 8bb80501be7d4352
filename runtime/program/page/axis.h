#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace spillway::detail::page {

// A linear scale. `low` is at the left or the bottom, and may be the greater.
struct Axis {
  struct Tick {
    double value = 0;
    std::string label;
  };

  double low = 0;
  double high = 1;
  std::vector<Tick> ticks = {};
  std::string title = {};
  bool has_grid = true;

  double Fraction(double value) const { return (value - low) / (high - low); }
};

// These run from 0 to `high`, with a few ticks at round values.
Axis CountAxis(double high);
Axis DurationAxis(double high_seconds);
Axis SizeAxis(double high_bytes);

// Label i is at the value i, in a band from i - 0.5 to i + 0.5. At most `max_ticks` are shown.
Axis CategoryAxis(std::span<const std::string> labels, std::size_t max_ticks = 16);

}  // namespace spillway::detail::page
