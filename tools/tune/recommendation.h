#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "results.h"

namespace spillway::tune {

struct Recommendation {
  // 0 for the job as given. Nothing if the results allow no advice.
  std::optional<std::size_t> row = {};
  std::string reason = {};
  std::string flags = {};                    // To add to the job's own.
  std::vector<std::string> hadoop_xml = {};  // Its lines, under --like-hadoop.
};

Recommendation Recommend(const Results& results);

}  // namespace spillway::tune
