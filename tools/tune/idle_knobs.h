// Which knobs had nothing to act on, so that any difference in time is chance.
#pragma once

#include <string_view>

#include "results.h"

namespace spillway::tune {

// Empty if the knob had something to act on.
std::string_view WhyIdle(const Results& results, Knob knob);

bool AreAllKnobsIdle(const Results& results);

}  // namespace spillway::tune
