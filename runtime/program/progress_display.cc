#include "progress_display.h"

#include <algorithm>
#include <cstdint>

#include <fmt/core.h>

#include "names.h"
#include "printable.h"

namespace spillway::detail {

std::string DescribeTimeLeft(double seconds) {
  const auto whole = static_cast<std::uint64_t>(seconds);
  return fmt::format("{}:{:02} left", whole / 60, whole % 60);
}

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
  return line + "  " + DescribeTimeLeft(static_cast<double>(total - done) / rate);
}

double PhaseClock::SecondsInPhase(const Progress& progress) {
  const auto now = std::chrono::steady_clock::now();
  if (progress.done_bytes == 0) phase_start_ = now;
  return std::chrono::duration<double>(now - phase_start_).count();
}

void ProgressDisplay::Show(const Progress& progress) {
  const double seconds = clock_.SecondsInPhase(progress);
  if (Clock::now() - start_ < std::chrono::seconds(1)) return;
  if (shares_terminal_ && progress.writes_output) return line_.Erase();
  line_.Show(DescribeProgress(progress, seconds));
}

}  // namespace spillway::detail
