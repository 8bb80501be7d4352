#pragma once

#include <memory>

#include <spillway/files.h>
#include <spillway/framing.h>

#include "listing.h"
#include "split.h"

namespace spillway::detail {

// Lists the files now, and opens each when its turn comes.
std::unique_ptr<SplitSource> MakeFileSource(const Files& files, FramingPtr framing,
                                            const ShareWork& share = {});

}  // namespace spillway::detail
