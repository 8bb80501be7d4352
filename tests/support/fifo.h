#pragma once

#include <sys/stat.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <thread>
#include <utility>

#include "support/scratch_directory.h"

namespace spillway::test {

inline std::string MakeFifo(std::string path) {
  if (mkfifo(path.c_str(), 0600) != 0) {
    throw std::system_error(errno, std::generic_category(), path);
  }
  return path;
}

// A named pipe that gives these bytes to its first reader, who must take them all.
class FedFifo {
 public:
  explicit FedFifo(std::string bytes)
      : writer_([this, bytes = std::move(bytes)] { WriteFile(path_, bytes); }) {}

  const std::string& path() const { return path_; }

 private:
  ScratchDirectory scratch_;
  std::string path_ = MakeFifo(scratch_ / "fifo");
  std::jthread writer_;
};

}  // namespace spillway::test
