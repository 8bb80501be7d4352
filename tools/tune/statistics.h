#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace spillway::tune {

// With fewer runs on either side, the rule below is not applied.
inline constexpr std::size_t kFewestRunsToJudge = 3;
// A smaller difference is not worth a flag.
inline constexpr double kLeastGain = 0.03;

inline constexpr std::string_view kNoiseRule =
    "One setting is faster than another if its median is at least 3% lower, and if chance would "
    "put their runs in such an order at most one time in 20 (the Mann-Whitney test).";

// Zero without values.
double Median(std::vector<double> values);

// Whether the first times are lower than the second beyond noise, by kNoiseRule.
bool IsFaster(std::span<const double> seconds, std::span<const double> other_seconds);

}  // namespace spillway::tune
