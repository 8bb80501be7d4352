#include "figures.h"

#include <cmath>
#include <cstddef>

#include <fmt/core.h>

namespace spillway::detail::page {
namespace {

std::string WithCommas(std::string number) {
  const std::size_t first_digit = number.starts_with('-') ? 1 : 0;
  for (std::size_t end = number.size(); end > first_digit + 3;) number.insert(end -= 3, 1, ',');
  return number;
}

}  // namespace

std::string Count(std::int64_t count) { return WithCommas(std::to_string(count)); }
std::string Count(std::uint64_t count) { return WithCommas(std::to_string(count)); }

std::string CountOf(std::uint64_t count, std::string_view noun, std::string_view plural) {
  if (count != 1 && !plural.empty()) return fmt::format("{} {}", Count(count), plural);
  return fmt::format("{} {}{}", Count(count), noun, count == 1 ? "" : "s");
}

std::string Duration(double seconds) {
  // Each limit is where rounding would reach the next form.
  if (seconds == 0) return "0 s";
  if (seconds < 999.5e-6) return fmt::format("{:.0f} µs", seconds * 1e6);
  if (seconds < 9.95e-3) return fmt::format("{:.1f} ms", seconds * 1e3);
  if (seconds < 0.9995) return fmt::format("{:.0f} ms", seconds * 1e3);
  if (seconds < 9.995) return fmt::format("{:.2f} s", seconds);
  if (seconds < 99.95) return fmt::format("{:.1f} s", seconds);
  const std::int64_t whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::string Percent(double share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  return fmt::format("{:.{}f}%", share * 100, share > 0 && share < 0.0995 ? 1 : 0);
}

}  // namespace spillway::detail::page
