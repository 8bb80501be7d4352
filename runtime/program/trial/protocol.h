// How `spillway tune` asks a program built on Main for a trial: one run with other settings, which
// leaves the job's own outputs alone.
//
// An environment variable holds the number of an inherited file that contains the request. If the
// job writes a result, the program appends its report.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <spillway/stats.h>
#include <spillway/types.h>

#include "file.h"
#include "output_digest.h"

namespace spillway::detail {

// Tune looks for this name in a program's file before it starts it. The number changes with the
// messages.
inline constexpr const char* kTrialVariable = "SPILLWAY_TRIAL_1";

struct TrialRequest {
  // The long names and values of job flags, which win over the command line.
  std::vector<std::pair<std::string, std::string>> flags = {};
  bool like_hadoop = false;
  bool sums_records = false;
  bool lists_inputs = false;  // Which also refuses those that can be read only once.
  // What tune will write. The trial is refused if that would overwrite one of the job's files.
  std::vector<std::string> result_files = {};
  SPILLWAY_FIELDS(flags, like_hadoop, sums_records, lists_inputs, result_files)
};

struct TrialReport {
  Stats stats;  // Without the times, the profile, and the options that tune has no use for.
  OutputDigest output;
  bool needs_output_dir = false;  // Whether the reducers that were asked for would need one.
  bool drops_accounts = false;    // Whether the job asked for --stats, --report or --trace.
  std::vector<std::string> inputs;
  SPILLWAY_FIELDS(stats, output, needs_output_dir, drops_accounts, inputs)
};

std::string Pack(const TrialRequest& request);
std::string Pack(const TrialReport& report);
// These throw Error if the bytes are not such a message.
TrialRequest UnpackRequest(std::string_view bytes);
TrialReport UnpackReport(std::string_view bytes);

// All of a regular file, whatever its position.
std::string ContentsOf(const File& file);

}  // namespace spillway::detail
