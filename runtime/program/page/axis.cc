#include "axis.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <string_view>

#include <fmt/core.h>

namespace spillway::detail::page {
namespace {

constexpr double kMaxSteps = 6;

struct Unit {
  double size;
  std::string_view suffix;
};

// The least of 1, 2, 5, 10, 20, ... that is at least `least`, which may be a fraction.
double DecimalStep(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

double BinaryStep(double least) { return std::exp2(std::ceil(std::log2(least))); }

// `units` rise. The labels use the largest of which the axis holds two, and no step is less than
// the smallest.
Axis RoundAxis(double high, std::initializer_list<Unit> units, double (*round_step)(double)) {
  Unit unit = *units.begin();
  Axis axis{.high = std::max(high, unit.size)};
  const double least_step = std::max(axis.high / kMaxSteps, unit.size);
  for (const Unit& larger : units) {
    if (axis.high >= 2 * larger.size) unit = larger;
  }
  const double step = round_step(least_step / unit.size);
  axis.ticks.push_back({0, "0"});
  for (int index = 1; index * step * unit.size <= axis.high * (1 + 1e-9); ++index) {
    axis.ticks.push_back(
        {index * step * unit.size, fmt::format("{:g}{}", index * step, unit.suffix)});
  }
  return axis;
}

}  // namespace

Axis CountAxis(double high) {
  return RoundAxis(high, {{1, ""}, {1e3, "k"}, {1e6, "M"}, {1e9, "G"}, {1e12, "T"}}, DecimalStep);
}

Axis DurationAxis(double high_seconds) {
  return RoundAxis(high_seconds,
                   {{1e-6, " µs"}, {1e-3, " ms"}, {1, " s"}, {60, " min"}, {3600, " h"}},
                   DecimalStep);
}

Axis SizeAxis(double high_bytes) {
  return RoundAxis(
      high_bytes,
      {{1, " B"}, {0x1p10, " KiB"}, {0x1p20, " MiB"}, {0x1p30, " GiB"}, {0x1p40, " TiB"}},
      BinaryStep);
}

Axis CategoryAxis(std::span<const std::string> labels, std::size_t max_ticks) {
  const std::size_t count = std::max<std::size_t>(labels.size(), 1);
  Axis axis{.low = -0.5, .high = static_cast<double>(count) - 0.5, .has_grid = false};
  const std::size_t stride = (count + max_ticks - 1) / max_ticks;
  for (std::size_t index = 0; index < labels.size(); index += stride) {
    axis.ticks.push_back({static_cast<double>(index), labels[index]});
  }
  return axis;
}

}  // namespace spillway::detail::page
