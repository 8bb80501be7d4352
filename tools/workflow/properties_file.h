#pragma once

#include <string>
#include <string_view>

#include "definition.h"

namespace spillway::workflow {

// Java's .properties format, in UTF-8, except that blanks at the end of a line do not count. Throws
// Error(kUsage), which calls the text `origin`. People who put a value in quotes seldom mean them
// as part of it, as Java would have it, so that is refused if `is_typed`.
Parameters ParseProperties(std::string_view text, const std::string& origin, bool is_typed = true);

}  // namespace spillway::workflow
