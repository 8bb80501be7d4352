#include "statistics.h"

#include <algorithm>
#include <cmath>

namespace spillway::tune {
namespace {

// A normal variable is this many deviations below its mean one time in 20.
constexpr double kOneInTwenty = 1.645;

// The normal approximation, with the correction for continuity.
bool RanksLower(std::span<const double> first, std::span<const double> second) {
  double losses = 0;
  for (const double a : first) {
    for (const double b : second) losses += a > b ? 1 : a == b ? 0.5 : 0;
  }
  const auto pairs = static_cast<double>(first.size() * second.size());
  const auto runs = static_cast<double>(first.size() + second.size());
  return pairs / 2 - (losses + 0.5) >= kOneInTwenty * std::sqrt(pairs * (runs + 1) / 12);
}

}  // namespace

double Median(std::vector<double> values) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

bool IsFaster(std::span<const double> seconds, std::span<const double> other_seconds) {
  const auto median = [](std::span<const double> all) { return Median({all.begin(), all.end()}); };
  return std::min(seconds.size(), other_seconds.size()) >= kFewestRunsToJudge &&
         median(seconds) <= (1 - kLeastGain) * median(other_seconds) &&
         RanksLower(seconds, other_seconds);
}

}  // namespace spillway::tune
