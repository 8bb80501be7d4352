// The command line of `spillway tune`.
#pragma once

#include <cstdint>
#include <map>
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
  bool asks_for_help = false;
  jobs::RowStyle style = jobs::RowStyle::kTable;
  std::map<ResultFormat, std::string> result_files;  // "-" is standard output.
  std::vector<std::string> job;
};

// Throws Error(kUsage) if they make no sense.
Arguments ParseArguments(int argc, char** argv);

std::string Help();

}  // namespace spillway::tune
