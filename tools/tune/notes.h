// What a reader of the results should know, as sentences.
#pragma once

#include <string>
#include <vector>

#include "results.h"

namespace spillway::tune {

// Output that differs, settings that failed, and an early end.
std::vector<std::string> Warnings(const Results& results);

// What had no effect and why, what is within noise, and what was checked.
std::vector<std::string> Notes(const Results& results);

}  // namespace spillway::tune
