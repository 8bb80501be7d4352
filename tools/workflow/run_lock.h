#pragma once

#include <filesystem>
#include <optional>

#include "file.h"

namespace spillway::workflow {

// Keeps a definition from running twice at once, whoever starts it. It ends with the process.
class RunLock {
 public:
  // Throws Error if it is running.
  explicit RunLock(const std::filesystem::path& source);
  RunLock(const RunLock&) = delete;
  RunLock& operator=(const RunLock&) = delete;
  ~RunLock();

 private:
  detail::File definition_;
  // An editor may put a new file in the definition's place meanwhile, so this one beside it is
  // locked too, where it can be made.
  std::filesystem::path companion_path_;
  std::optional<detail::File> companion_;
};

}  // namespace spillway::workflow
