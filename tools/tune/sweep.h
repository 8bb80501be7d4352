#pragma once

#include "plan.h"
#include "results.h"
#include "runner.h"

namespace spillway::tune {

// Carries out the plan, as far as time and interruptions allow. Throws Error if the job fails as
// given.
Results Sweep(const Plan& plan, Runner& runner);

}  // namespace spillway::tune
