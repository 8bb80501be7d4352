#pragma once

#include <string>

namespace spillway::tune {

// Drops one file's pages from memory, so that the next read comes from the disk. Returns false if
// it cannot, as for a file on tmpfs.
bool EvictFromCache(const std::string& path);

}  // namespace spillway::tune
