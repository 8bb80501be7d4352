#include "measures.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "printable.h"
#include "program/page/figures.h"

namespace spillway::tune {
namespace {

constexpr auto kMeasures = std::to_array<Measure>({
    {&Sample::seconds, Unit::kSeconds, "median_seconds", "time", "Time"},
    {&Sample::cpu_seconds, Unit::kSeconds, "cpu_seconds", "cpu", "CPU time"},
    {&Sample::peak_memory_bytes, Unit::kBytes, "peak_memory_bytes", "memory", "Peak memory"},
    {&Sample::spills, Unit::kCount, "spills", "spills", "Spills"},
    {&Sample::spilled_bytes, Unit::kBytes, "spilled_bytes", "spilled", "Bytes spilled"},
    {&Sample::merge_passes, Unit::kCount, "merge_passes", "passes", "Merge passes"},
    {&Sample::spilled_records, Unit::kCount, "spilled_records", "SPILLED_RECORDS",
     "SPILLED_RECORDS"},
});

}  // namespace

std::string Measure::Shown(double amount) const {
  if (unit == Unit::kSeconds) return detail::page::Duration(amount);
  const auto whole = static_cast<std::uint64_t>(Rounded(amount));
  return unit == Unit::kBytes ? detail::PrintableSize(whole) : detail::page::Count(whole);
}

double Measure::Rounded(double amount) const {
  return unit == Unit::kSeconds ? std::round(amount * 1e6) / 1e6 : std::round(amount);
}

std::span<const Measure> Measures() { return kMeasures; }

const Measure& MeasureOf(Quantity quantity) {
  return *std::ranges::find(kMeasures, quantity, &Measure::quantity);
}

std::string Shown(const Row& row, Quantity quantity) {
  return MeasureOf(quantity).Shown(row.Median(quantity));
}

}  // namespace spillway::tune
