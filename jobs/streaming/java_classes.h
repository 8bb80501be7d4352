#pragma once

#include <string_view>

#include <fmt/core.h>

#include "records/record_flags.h"

namespace spillway::jobs::streaming {

[[noreturn]] inline void RefuseClass(std::string_view role, std::string_view class_name) {
  ThrowUsage(
      fmt::format("the {} {} is a Java class that Spillway does not have", role, class_name));
}

// Whether `name` is this class of Hadoop's, from either API or without a package.
inline bool IsClass(std::string_view name, std::string_view simple_name) {
  return name == simple_name || (name.starts_with("org.apache.hadoop.") &&
                                 name.substr(name.rfind('.') + 1) == simple_name);
}

}  // namespace spillway::jobs::streaming
