#pragma once

#include <unistd.h>

#include <cerrno>
#include <utility>

#include <spillway/error.h>

namespace spillway::jobs::streaming {

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { Close(); }

  // Negative once it is closed, which poll() passes over.
  int number() const { return number_; }
  bool is_open() const { return number_ >= 0; }
  void Close() {
    if (is_open()) close(std::exchange(number_, -1));
  }

 private:
  int number_;
};

// Takes a system call's result.
inline void RequireStarted(ssize_t result) {
  if (result < 0) throw Error(ErrorCode::kIo, "starting a command", errno);
}

}  // namespace spillway::jobs::streaming
