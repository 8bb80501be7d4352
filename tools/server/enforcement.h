#pragma once

#include <filesystem>
#include <string>

namespace spillway::server {

// Readies the version 2 cgroup under which each job is to get one, and returns it. For "auto" that
// is this process's own, if it has been delegated. Empty means that affinity has to do. Throws
// Error if `setting` names one that cannot be used.
std::filesystem::path PrepareCgroup(const std::string& setting);

}  // namespace spillway::server
