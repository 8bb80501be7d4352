#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "file.h"

namespace spillway::workflow {

// Throws Error with `refusal` if another has the file's lock. Some file systems have no locks, or
// none for a file that is only read, and there it does nothing.
void LockOrRefuse(const detail::File& file, const std::string& refusal);

// A file that is made just to be locked, where it can be made. The lock ends with the process.
class LockFile {
 public:
  LockFile(std::filesystem::path path, const std::string& refusal);
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;
  ~LockFile();

 private:
  std::filesystem::path path_;
  std::optional<detail::File> file_;
};

}  // namespace spillway::workflow
