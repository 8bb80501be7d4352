#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "ini_file.h"

namespace spillway::history {

// How long ended entries are kept, in nanoseconds, by the [history] section of a settings file.
// Throws Error(kUsage).
std::int64_t RetentionIn(const std::filesystem::path& path,
                         const std::vector<IniSection>& sections);

}  // namespace spillway::history
