// The flags that tune any job, and Hadoop's names for them.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include <spillway/main.h>

namespace spillway::detail {

struct JobFlag {
  std::string_view names;
  std::string_view value_name;
  std::string_view group;
  std::string_view help;
  std::string_view hadoop_key;  // Empty if there is none.
  // Throws Error(kUsage) with what the value should be, such as "a whole number".
  void (*set)(Command& command, std::string_view value);
};

std::span<const JobFlag> JobFlags();

// Sets the flag. `name` is what the user called it, for the message if the value is wrong.
void Apply(const JobFlag& flag, std::string_view name, std::string_view value, Command& command);

// Sets whatever the command's settings ask for under Hadoop's names.
void ApplyHadoopKeys(Command& command);

}  // namespace spillway::detail
