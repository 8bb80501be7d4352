#pragma once

#include <memory>

#include <spillway/detail/engine.h>

#include "listing.h"
#include "session.h"
#include "split.h"

namespace spillway::detail {

// Has the session's threads look up files.
ShareWork OnAllThreads(Session& session);

// Lists the input's files, or runs the job that it comes from.
std::unique_ptr<SplitSource> OpenSource(const MapInput& input, Session& session);

}  // namespace spillway::detail
