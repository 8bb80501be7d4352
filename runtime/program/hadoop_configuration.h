#pragma once

#include <span>
#include <string>

#include <spillway/settings.h>

namespace spillway::detail {

// Adds Hadoop XML files, then "key=value" definitions, to `settings` by Hadoop's rules: later
// values win unless a file marks a key final, old names become new ones, and ${name} is expanded.
void LoadHadoopConfiguration(std::span<const std::string> files,
                             std::span<const std::string> definitions, Settings& settings);

}  // namespace spillway::detail
