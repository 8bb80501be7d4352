// Points and lengths of time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string_view>

#include <spillway/byte_buffer.h>

namespace spillway {

// Nanoseconds since 1970 began in UTC, which reaches from the year 1678 to 2261.
using Instant = std::int64_t;
inline constexpr Instant kNoTime = std::numeric_limits<Instant>::min();
inline constexpr std::int64_t kNanosPerSecond = 1'000'000'000;

// The nanoseconds in a text like 500ms, 10s, 30m, 1.5h, 1d or 2w. Throws Error(kUsage).
std::int64_t ParseDuration(std::string_view text);

// Any threads may use one at once.
class TimeZone {
 public:
  static constexpr std::size_t kMaxTextBytes = 40;

  // "UTC", "local", a name such as "Asia/Shanghai", or an offset such as "+08:00". Throws
  // Error(kUsage) for any other.
  explicit TimeZone(std::string_view name = "UTC");

  // As ISO 8601, like 2026-09-01T10:00:00Z or 2026-09-01T18:00:00.25+08:00. kNoTime is empty.
  void AppendText(ByteBuffer& out, Instant time) const;

  struct Rules;
  const Rules& rules() const { return *rules_; }

 private:
  std::shared_ptr<const Rules> rules_;
};

}  // namespace spillway
