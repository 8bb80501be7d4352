#pragma once

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <string>

#include <gtest/gtest.h>

namespace spillway::test {

class Terminal {
 public:
  Terminal() { EXPECT_TRUE(grantpt(master_) == 0 && unlockpt(master_) == 0); }
  ~Terminal() { close(master_); }

  std::string path() const { return ptsname(master_); }

  // What has been shown, after a short wait for more.
  const std::string& Screen() {
    std::array<char, 4096> bytes;
    for (pollfd ready{master_, POLLIN, 0}; poll(&ready, 1, 20) == 1;) {
      const ssize_t count = read(master_, bytes.data(), bytes.size());
      if (count <= 0) break;
      screen_.append(bytes.data(), static_cast<std::size_t>(count));
    }
    return screen_;
  }

 private:
  int master_ = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  std::string screen_;
};

}  // namespace spillway::test
