#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "random.h"

namespace spillway::bench {

// The time of a log's records, which arrive about 50 to the second from 1 September 2026.
class LogClock {
 public:
  LogClock() { AdvanceOneSecond(); }

  void NextRecord(Random& random) {
    if (random.Below(kRecordsPerSecond) == 0) AdvanceOneSecond();
  }

  std::string_view apache_text() const { return apache_text_; }
  std::string_view iso_text() const { return iso_text_; }

 private:
  static constexpr uint64_t kRecordsPerSecond = 50;

  void AdvanceOneSecond();

  std::chrono::sys_seconds now_ = std::chrono::sys_days(std::chrono::year(2026) / 9 / 1);
  std::string apache_text_;
  std::string iso_text_;
};

}  // namespace spillway::bench
