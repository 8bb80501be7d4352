#pragma once

#include <string>
#include <string_view>

#include "definition.h"

namespace spillway::workflow {

// Java's .properties format, in UTF-8, except that blanks at the end of a line do not count. Throws
// Error(kUsage), which calls the text `origin`.
Parameters ParseProperties(std::string_view text, const std::string& origin);

}  // namespace spillway::workflow
