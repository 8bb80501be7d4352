#include "log_clock.h"

#include "text.h"

namespace spillway::bench {

void LogClock::AdvanceOneSecond() {
  constexpr std::string_view kMonths[] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                          "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
  now_ += std::chrono::seconds(1);
  const auto midnight = std::chrono::floor<std::chrono::days>(now_);
  const std::chrono::year_month_day date(midnight);
  const auto year = static_cast<uint64_t>(static_cast<int>(date.year()));
  const auto month = static_cast<unsigned>(date.month());
  const Padded day{static_cast<unsigned>(date.day()), 2};
  const auto second = static_cast<uint64_t>((now_ - midnight).count());
  std::string time;
  AppendAll(time, Padded{second / 3600, 2}, ":", Padded{second / 60 % 60, 2}, ":",
            Padded{second % 60, 2});

  apache_text_.clear();
  AppendAll(apache_text_, day, "/", kMonths[month - 1], "/", year, ":", time, " +0000");
  iso_text_.clear();
  AppendAll(iso_text_, year, "-", Padded{month, 2}, "-", day, "T", time, "Z");
}

}  // namespace spillway::bench
