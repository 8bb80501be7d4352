#pragma once

#include <sys/stat.h>

#include <filesystem>

#include "file.h"

namespace spillway::detail {

// Gives `file` the owner, group, mode and access control list of `old_path`, whose status is `old`.
// Where that is not allowed, groups lose their rights, so that nobody gains any.
void CopyPermissions(const std::filesystem::path& old_path, const struct stat& old,
                     const File& file);

}  // namespace spillway::detail
