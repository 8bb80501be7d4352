#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "measures.h"
#include "program/page/markup.h"
#include "results.h"

namespace spillway::tune {

// How the measure follows one knob: a line for each choice of the other knobs, the best few if
// there are many, and a dashed one for the job as given. Empty if no line has two points.
detail::page::Markup Curves(const Results& results, Knob knob, const Measure& measure);

// The measure over the first two of the listed `knobs`: a map for each choice of the others, the
// best few if there are many, all on one scale. The `marked` row stands out.
detail::page::Markup HeatMaps(const Results& results, const std::vector<Knob>& knobs,
                              const Measure& measure, std::optional<std::size_t> marked);

}  // namespace spillway::tune
