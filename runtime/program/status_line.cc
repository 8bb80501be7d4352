#include "status_line.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

namespace spillway::detail {

void StatusLine::Show(std::string line) {
  // A line that wraps could not be overwritten.
  if (winsize size{}; ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    line = line.substr(0, size.ws_col - 1);
  }
  std::fputs(("\r" + line + "\033[K").c_str(), stderr);
  is_shown_ = true;
}

void StatusLine::Erase() {
  if (std::exchange(is_shown_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace spillway::detail
