#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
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

// A named pipe that gives these bytes to its first reader.
class FedFifo {
 public:
  explicit FedFifo(std::string bytes)
      : writer_([this, bytes = std::move(bytes)] {
          WriteFile(path_, bytes);
          is_written_ = true;
        }) {}
  // The writer would wait for ever if the reader failed.
  ~FedFifo() {
    const int descriptor = open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    for (char unread[4096]; !is_written_;) {
      if (read(descriptor, unread, sizeof unread) <= 0) std::this_thread::yield();
    }
    close(descriptor);
  }

  const std::string& path() const { return path_; }

 private:
  ScratchDirectory scratch_;
  std::string path_ = MakeFifo(scratch_ / "fifo");
  std::atomic<bool> is_written_ = false;
  std::jthread writer_;
};

}  // namespace spillway::test
