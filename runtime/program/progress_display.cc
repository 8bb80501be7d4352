#include "progress_display.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <utility>

#include <fmt/core.h>

#include "names.h"
#include "printable.h"

namespace spillway::detail {

std::string DescribeProgress(const Progress& progress, double seconds) {
  const std::uint64_t total = progress.total_bytes;
  // A retried task reads its bytes again.
  const std::uint64_t done =
      total == 0 ? progress.done_bytes : std::min(progress.done_bytes, total);
  std::string line = fmt::format("{}  {}", NameOf(progress.phase), PrintableSize(done));
  if (total != 0) line += fmt::format(" of {} ({}%)", PrintableSize(total), done * 100 / total);
  if (done == 0 || seconds <= 0) return line;

  const double rate = static_cast<double>(done) / seconds;
  line += fmt::format("  {}/s", PrintableSize(static_cast<std::uint64_t>(rate)));
  if (total == 0) return line;
  const auto left = static_cast<std::uint64_t>(static_cast<double>(total - done) / rate);
  return line + fmt::format("  {}:{:02} left", left / 60, left % 60);
}

void ProgressDisplay::Show(const Progress& progress) {
  const Clock::time_point now = Clock::now();
  if (progress.done_bytes == 0) phase_start_ = now;
  if (now - start_ < std::chrono::seconds(1)) return;
  if (shares_terminal_ && progress.writes_output) return Erase();

  std::string line =
      DescribeProgress(progress, std::chrono::duration<double>(now - phase_start_).count());
  // A line that wraps could not be overwritten.
  if (winsize size{}; ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    line = line.substr(0, size.ws_col - 1);
  }
  std::fputs(("\r" + line + "\033[K").c_str(), stderr);
  is_shown_ = true;
}

void ProgressDisplay::Erase() {
  if (std::exchange(is_shown_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace spillway::detail
