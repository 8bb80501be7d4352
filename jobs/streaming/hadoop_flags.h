#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "job_conf.h"

namespace spillway::jobs::streaming {

// A Hadoop Streaming command line, taken apart.
struct HadoopFlags {
  explicit HadoopFlags(std::span<char* const> arguments);

  // These flags, with the classes that only the settings name.
  HadoopFlags CompletedBy(const JobConf& conf) const;

  // The lines for --help.
  static std::string Help();

  std::string mapper, combiner, reducer;
  std::string partitioner, input_format, output_format, io;
  std::vector<std::string> environment;      // As NAME=VALUE.
  std::vector<std::string> files, archives;  // As PATH or PATH#NAME.
  std::vector<std::string> inputs;
  std::string output;
  bool is_lazy = false;
  bool is_verbose = false;

  // What Main understands: the flags that it has its own names for, and all that are not Hadoop's.
  std::vector<std::string> for_main;
  std::vector<std::string> ignored;
  // The first mistake. Only Main can report it.
  std::optional<std::string> mistake;
};

}  // namespace spillway::jobs::streaming
