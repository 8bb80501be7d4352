#include "sweep.h"

#include <cstddef>
#include <utility>
#include <vector>

#include "experiment.h"
#include "ranking.h"
#include "search.h"

namespace spillway::tune {
namespace {

std::vector<Setting> Grid(const Plan& plan, const Options& given) {
  std::vector<Setting> grid(1);
  // The factor acts only on runs that are on disk.
  if (plan.lists.contains(Knob::kSortFactor) && given.spill != Spill::kAlways &&
      !given.like_hadoop) {
    grid.front()[Knob::kSpill] = ParseValue(Knob::kSpill, "always");
  }
  for (const auto& [knob, values] : plan.lists) {
    for (const Setting& setting : std::exchange(grid, {})) {
      for (const Value& value : values) grid.emplace_back(setting)[knob] = value;
    }
  }
  return grid;
}

void SweepGrid(Experiment& experiment) {
  const Results& results = experiment.results();
  std::vector<std::size_t> rows = {0};
  for (const Setting& setting : Grid(results.plan, results.given().in_effect)) {
    rows.push_back(experiment.RowFor(setting));
  }
  experiment.RunRounds("sweep", rows, results.plan.repeats);
}

}  // namespace

Results Sweep(const Plan& plan, Runner& runner) {
  Experiment experiment(plan, runner);
  plan.searches() ? Search(experiment) : SweepGrid(experiment);
  const Results& results = experiment.results();
  if (const auto row = Challenger(results); row && !results.like_hadoop()) {
    experiment.RunRematch(*row);
  }
  return results;
}

}  // namespace spillway::tune
