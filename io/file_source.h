#pragma once

#include <memory>
#include <vector>

#include <spillway/files.h>
#include <spillway/framing.h>

#include "listing.h"
#include "split.h"

namespace spillway::detail {

// Lists the files now, and opens each when its turn comes.
std::unique_ptr<SplitSource> MakeFileSource(const Files& files, FramingPtr framing,
                                            const ShareWork& share = {});
// Reads only `listed`, which are some of the files or ranges of them.
std::unique_ptr<SplitSource> MakeListedSource(const Files& files, FramingPtr framing,
                                              std::vector<ListedFile> listed);

}  // namespace spillway::detail
