#pragma once

#include "experiment.h"

namespace spillway::tune {

// Starts from the job as given and changes one knob at a time, for as long as that helps and the
// budget lasts. Then it repeats the best few, and leaves time for a rematch.
void Search(Experiment& experiment);

}  // namespace spillway::tune
