// Which settings did better than which. Under --like-hadoop the counts decide, because they carry
// over to a cluster and the times do not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "results.h"

namespace spillway::tune {

// How a row compares with the job as given.
enum class Verdict : std::uint8_t {
  kAsGiven,
  kFaster,
  kSlower,
  kWithinNoise,
  kTooFewRuns,
  kScreened,
  kSpillsLess,
  kSpillsMore,
  kSpillsTheSame,
  kOutputDiffers,
  kFailed,
  kNotRun,
};

Verdict VerdictOn(const Results& results, const Row& row);
std::string_view NameOf(Verdict verdict);

// The time, or the spilled records.
Quantity CostIn(const Results& results);
// Of the median cost, as a share of that of the job as given.
std::optional<double> ChangeOf(const Results& results, const Row& row);

// The usable rows, the best first, whatever the noise.
std::vector<std::size_t> Ranked(const Results& results);

// The row that beats the job as given, if any does. Of those that cannot be told from the fastest,
// it is the one with the fewest flags.
std::optional<std::size_t> Challenger(const Results& results);

}  // namespace spillway::tune
