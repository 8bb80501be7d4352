#include "results.h"

#include <algorithm>
#include <set>

#include "statistics.h"

namespace spillway::tune {

std::vector<double> Row::All(Quantity quantity) const {
  std::vector<double> values;
  values.reserve(samples.size());
  for (const Sample& sample : samples) values.push_back(sample.*quantity);
  return values;
}

double Row::Median(Quantity quantity) const { return tune::Median(All(quantity)); }

double Row::Least(Quantity quantity) const {
  return samples.empty() ? 0 : std::ranges::min(All(quantity));
}

double Row::Most(Quantity quantity) const {
  return samples.empty() ? 0 : std::ranges::max(All(quantity));
}

bool Results::any_output_differs() const { return std::ranges::any_of(rows, &Row::output_differs); }

bool Results::IsAlwaysZero(Quantity quantity) const {
  return std::ranges::all_of(rows, [&](const Row& row) { return row.Most(quantity) == 0; });
}

std::vector<Knob> Results::Knobs() const {
  std::set<Knob> knobs;
  for (const Row& row : rows) {
    for (const auto& [knob, value] : row.setting) knobs.insert(knob);
  }
  return {knobs.begin(), knobs.end()};
}

Value Results::ValueOf(const Row& row, Knob knob) const {
  if (const auto own = row.setting.find(knob); own != row.setting.end()) return own->second;
  const Value value = ValueIn((row.samples.empty() ? given() : row).in_effect, knob);
  // A job leaves at zero what it has no use for, but zero reducers are a choice.
  return value.text == "0" && knob != Knob::kReducers ? Value() : value;
}

}  // namespace spillway::tune
