#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "job_conf.h"

namespace spillway::jobs::streaming {

// Cuts at commas, apart from those in a glob's braces.
std::vector<std::string> CommaSeparated(std::string_view list);
// Without any file: before it. Throws Error(kUsage) for another scheme.
std::string LocalPath(std::string_view uri);
// Spaces separate words, except in quotes. There are no escapes.
std::vector<std::string> CommandWords(std::string_view text);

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
  // The same, by the argument that gave them.
  std::map<const char*, std::vector<std::string>> shipping_words;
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
