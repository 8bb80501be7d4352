#pragma once

#include <unistd.h>

#include "system_calls.h"

namespace spillway::test {

// Takes the library's system calls for as long as it lives. Override those that should misbehave.
class ReplacedSystem : public detail::SystemCalls {
 public:
  ReplacedSystem() { detail::ReplaceSystemCalls(this); }
  ReplacedSystem(const ReplacedSystem&) = delete;
  ReplacedSystem& operator=(const ReplacedSystem&) = delete;
  ~ReplacedSystem() override { detail::ReplaceSystemCalls(nullptr); }
};

// Makes `descriptor` a copy of `replacement` for as long as it lives.
class Redirection {
 public:
  Redirection(int descriptor, int replacement) : descriptor_(descriptor), saved_(dup(descriptor)) {
    dup2(replacement, descriptor);
  }
  Redirection(const Redirection&) = delete;
  Redirection& operator=(const Redirection&) = delete;
  ~Redirection() {
    dup2(saved_, descriptor_);
    close(saved_);
  }

 private:
  int descriptor_;
  int saved_;
};

}  // namespace spillway::test
