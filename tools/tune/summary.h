// All that tune has to say, and the forms in which it says it.
#pragma once

#include <string>
#include <vector>

#include "recommendation.h"
#include "results.h"

namespace spillway::tune {

struct Summary {
  std::vector<std::string> command;  // The job's.
  bool cold_cache = false;
  Results results;
  Recommendation recommendation;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
};

// What follows the table on a terminal.
std::string SummaryText(const Summary& summary);
// docs/tuning.md lists the fields.
std::string SummaryJson(const Summary& summary);
std::string SummaryPage(const Summary& summary);

}  // namespace spillway::tune
