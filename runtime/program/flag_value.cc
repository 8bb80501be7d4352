#include "flag_value.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>

#include <fmt/format.h>
#include <spillway/error.h>

#include "pages.h"

namespace spillway::detail {
namespace {

std::string Lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lower;
}

// Takes a number above 0 from the front of `text`.
std::optional<double> TakePositive(std::string_view& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  text = {end, text.end()};
  if (error != std::errc() || !std::isfinite(number) || number <= 0) return std::nullopt;
  return number;
}

std::uint64_t WholeBytes(double bytes) {
  // Anything this large is refused later, by name.
  return static_cast<std::uint64_t>(std::clamp(bytes, 1.0, 0x1p62));
}

}  // namespace

std::string_view FlagValue::Trimmed() const {
  constexpr std::string_view kBlanks = " \t\r\n";
  const std::string_view text = text_.substr(0, text_.find_last_not_of(kBlanks) + 1);
  return text.substr(std::min(text.find_first_not_of(kBlanks), text.size()));
}

double FlagValue::Positive() const {
  std::string_view rest = Trimmed();
  const std::optional<double> number = TakePositive(rest);
  if (!number || !rest.empty()) Reject("a number above 0");
  return *number;
}

std::uint64_t FlagValue::Mebibytes() const { return WholeBytes(Positive() * kMiB); }

std::uint64_t FlagValue::Size() const {
  std::string_view rest = Trimmed();
  const std::optional<double> number = TakePositive(rest);
  const std::string unit = Lowercase(rest.substr(rest.starts_with(' ') ? 1 : 0));
  const std::size_t power = unit.empty() ? 0 : std::string_view("kmgt").find(unit[0]) + 1;
  const std::string suffix = unit.substr(power == 0 ? 0 : 1);
  if (!number || !(suffix.empty() || suffix == "b" || (power != 0 && suffix == "ib"))) {
    Reject("a size such as 256M or 8G");
  }
  return WholeBytes(std::ldexp(*number, 10 * static_cast<int>(power)));
}

std::string FlagValue::Directory() const {
  if (text_.empty()) Reject("a directory");
  return std::string(text_);
}

bool FlagValue::Boolean() const {
  return IndexAmong(std::to_array<std::string_view>({"true", "false"})) == 0;
}

bool FlagValue::IsOn() const {
  return IndexAmong(std::to_array<std::string_view>({"on", "off"})) == 0;
}

std::size_t FlagValue::IndexAmong(std::span<const std::string_view> choices) const {
  const auto found = std::ranges::find(choices, Lowercase(Trimmed()), Lowercase);
  if (found == choices.end()) Reject(fmt::format("one of {}", fmt::join(choices, ", ")));
  return static_cast<std::size_t>(found - choices.begin());
}

void FlagValue::Reject(std::string_view expected) const {
  throw Error(ErrorCode::kUsage, fmt::format("{} takes {}, not \"{}\"", name_, expected, text_));
}

}  // namespace spillway::detail
