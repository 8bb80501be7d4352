#pragma once

#include <memory>

#include <spillway/detail/engine.h>

#include "session.h"
#include "split.h"

namespace spillway::detail {

// Lists the input's files, or runs the job that it comes from.
std::unique_ptr<SplitSource> OpenSource(const MapInput& input, Session& session);

}  // namespace spillway::detail
