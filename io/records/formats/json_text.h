#pragma once

#include <string_view>

#include "batch.h"

namespace spillway::records {

// The text between quotes, with its escapes replaced. \udc80 to \udcff stand for single bytes, as
// in Python. A malformed escape is kept.
std::string_view Unescaped(std::string_view text, Batch& batch);

}  // namespace spillway::records
