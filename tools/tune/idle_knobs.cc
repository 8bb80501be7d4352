#include "idle_knobs.h"

#include <algorithm>

namespace spillway::tune {
namespace {

// The factor of the job as given counts too: a larger one may have saved it passes.
bool EveryFactorCoversEverySpill(const Results& results) {
  double most_spills = 0;
  for (const Row& row : results.rows) {
    most_spills = std::max(most_spills, row.Most(&Sample::spills));
  }
  return std::ranges::all_of(results.rows, [&](const Row& row) {
    return !row.is_measured() || most_spills <= row.in_effect.sort_factor;
  });
}

}  // namespace

std::string_view WhyIdle(const Results& results, Knob knob) {
  const bool concerns_map_side = knob == Knob::kThreads || knob == Knob::kSplitSize;
  if (!concerns_map_side && results.IsAlwaysZero(&Sample::runs)) return "the job sorts nothing";
  const auto may_combine = [](const Row& row) {
    return row.is_measured() && row.in_effect.combines_in_map;
  };
  if (knob == Knob::kCombiner && std::ranges::any_of(results.rows, may_combine) &&
      results.IsAlwaysZero(&Sample::combined_records)) {
    return "the job has no combiner";
  }
  if (knob == Knob::kSpillCodec && results.IsAlwaysZero(&Sample::spills)) {
    return "nothing spilled; give the job --spill always, or less --memory";
  }
  if (knob == Knob::kSortFactor && EveryFactorCoversEverySpill(results)) {
    return "there were never more spills than the factor";
  }
  return {};
}

bool AreAllKnobsIdle(const Results& results) {
  return std::ranges::none_of(results.Knobs(),
                              [&](Knob knob) { return WhyIdle(results, knob).empty(); });
}

}  // namespace spillway::tune
