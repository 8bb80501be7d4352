#pragma once

#include <string>

namespace spillway::detail {

// One line on standard error, which must be a terminal. It is erased at the end.
class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { Erase(); }

  void Show(std::string line);
  void Erase();

 private:
  bool is_shown_ = false;
};

}  // namespace spillway::detail
