// The flags that tune any job, and Hadoop's names for them.
#pragma once

#include <span>
#include <string_view>

#include <spillway/main.h>

#include "flag_value.h"

namespace spillway::detail {

struct JobFlag {
  std::string_view names;
  std::string_view value_name;
  std::string_view group;
  std::string_view help;
  std::string_view hadoop_key;  // Empty if there is none.
  void (*set)(Command& command, FlagValue value);
};

std::span<const JobFlag> JobFlags();
// Throws Error(kUsage) if there is none.
const JobFlag& JobFlagNamed(std::string_view long_name);

// Whether the options ask for parts that a single output would not hold in order.
bool NeedsOutputDirectory(const Options& options, int usual_reducers);

// Sets whatever the command's settings ask for under Hadoop's names.
void ApplyHadoopKeys(Command& command);

}  // namespace spillway::detail
