#pragma once

#include <filesystem>
#include <stop_token>

namespace spillway::jobs::streaming {

// Unpacks a zip, jar or tar file, perhaps compressed, into a new folder whose path has no links.
// Throws Error for an entry that would land outside it, or that is a device or a pipe.
void Unpack(const std::filesystem::path& path, const std::filesystem::path& folder,
            const std::stop_token& stop);

}  // namespace spillway::jobs::streaming
