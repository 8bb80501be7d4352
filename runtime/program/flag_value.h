#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

#include "names.h"

namespace spillway::detail {

// What was given for a flag or a Hadoop key. A conversion that does not fit throws Error(kUsage),
// which names both. As in Hadoop, blanks are allowed around anything but text.
class FlagValue {
 public:
  FlagValue(std::string_view name, std::string_view text) : name_(name), text_(text) {}

  std::string_view text() const { return text_; }
  std::string_view Trimmed() const;

  template <std::integral Number>
  Number Whole(Number least = std::numeric_limits<Number>::min()) const {
    const std::string_view digits = Trimmed();
    Number number{};
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    if (error == std::errc::result_out_of_range) Reject("a number that is not so large");
    if (error == std::errc() && end == digits.end() && number >= least) return number;
    Reject(least < 0 ? "a whole number" : "a whole number from " + std::to_string(least) + " up");
  }

  double Positive() const;
  std::uint64_t Mebibytes() const;
  // Like 4096, 256M or 1.5GiB, in powers of 1024.
  std::uint64_t Size() const;
  std::string Directory() const;
  bool Boolean() const;
  bool IsOn() const;

  template <class Enum>
  Enum Choice() const {
    return static_cast<Enum>(IndexAmong(kNames<Enum>));
  }

 private:
  std::size_t IndexAmong(std::span<const std::string_view> choices) const;
  [[noreturn]] void Reject(std::string_view expected) const;

  std::string_view name_;
  std::string_view text_;
};

}  // namespace spillway::detail
