#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <spillway/detail/engine.h>
#include <spillway/types.h>

#include "cluster_plan.h"
#include "work_file.h"

namespace spillway::detail {

// What the job's code told its Command.
struct TaskRemarks {
  std::vector<std::string> warnings;
  bool is_incomplete = false;
  std::vector<std::string> unread_settings;
  SPILLWAY_FIELDS(warnings, is_incomplete, unread_settings)
};

// One call of a sink's Write.
struct OutputPiece {
  Part part;
  std::string name;
  FilePiece bytes;
  SPILLWAY_FIELDS(part.from_map, part.partition, name, bytes)
};

// All that an attempt at a task adds to the job, but for a map's runs.
struct TaskResult {
  std::vector<OutputPiece> output;
  std::string counters;
  TaskRemarks remarks;

  // Of a map.
  std::vector<std::vector<FilePiece>> tallies;  // By input.
  DamagedFiles damaged;
  FilePiece range_sample;

  // Of a reduce: by share, the attempt whose run it merged.
  std::vector<std::uint64_t> map_attempts;
  SPILLWAY_FIELDS(output, counters, remarks, tallies, damaged, range_sample, map_attempts)
};

// Writes the file of a TaskResult.
struct TaskRecorder {
  TaskRecorder(const std::filesystem::path& path, const OutputOps& real_output);

  WorkFileWriter file;
  TaskResult result;
  OutputOps output;  // Formats as the real one does, into the result, and leaves out the header.
};

}  // namespace spillway::detail
