// The command line of `spillway tune`.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "plan.h"
#include "records/row_writer.h"

namespace spillway::tune {

enum class ResultFormat : std::uint8_t { kJson, kCsv, kPage };

struct Arguments {
  Plan plan;
  bool like_hadoop = false;
  bool cold_cache = false;
  jobs::RowStyle style = jobs::RowStyle::kTable;
  std::map<ResultFormat, std::string> result_files;  // "-" is standard output.
  std::vector<std::string> job;
};

// Returns nothing after printing the help. Throws Error(kUsage) if they make no sense.
std::optional<Arguments> ParseArguments(int argc, char** argv);

}  // namespace spillway::tune
