#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "plan.h"
#include "program/trial/protocol.h"
#include "setting.h"

namespace spillway::tune {

// One run of the job.
struct Order {
  Setting setting = {};
  bool is_timed = true;
  bool sums_records = false;
  double seconds_allowed = kNoTimeLimit;

  // For the progress display.
  std::string_view stage = {};
  std::size_t step = 1;
  std::size_t steps = 1;
  double seconds_left = 0;  // Zero if unknown.
};

struct Outcome {
  enum class Kind : std::uint8_t { kDone, kFailed, kOutOfTime, kInterrupted };

  Kind kind = Kind::kDone;
  int exit_code = 0;
  std::string failure = {};

  double seconds = 0;
  double cpu_seconds = 0;
  std::uint64_t peak_memory_bytes = 0;
  detail::TrialReport report = {};
};

class Runner {
 public:
  virtual ~Runner() = default;

  virtual Outcome Run(const Order& order) = 0;
  virtual double ElapsedSeconds() const = 0;
};

}  // namespace spillway::tune
