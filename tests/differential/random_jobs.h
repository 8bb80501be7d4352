#pragma once

#include "support/random.h"

namespace spillway::test {

// Draws a job on the library's API, its records and its options, and compares it with plain code.
void CheckRandomJob(Random& random);

}  // namespace spillway::test
