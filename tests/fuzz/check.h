// A check gives any bytes to a parser, and throws if the result is not what it must be.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/error.h>

#include "file.h"

namespace spillway::fuzz {

using Strings = std::vector<std::string>;

struct Check {
  void (*run)(std::string_view input);
  Strings seeds;
};
using Checks = std::vector<Check>;

// These throw std::logic_error.
void Require(bool holds, std::string_view claim);
void RequireSame(const Strings& actual, const Strings& expected, std::string_view claim);

// Runs `work`, and returns the message of the Error that it throws, if any. One of another kind
// than those that bad input earns is passed on.
std::string Refusal(const std::function<void()>& work);

// Each takes from the front of the input.
std::string TakeLine(std::string_view& input);
std::size_t TakeByte(std::string_view& input);

Strings Pieces(std::string_view text, char separator);

// The sign of a comparison of two numbers like -12.50, digit by digit.
int CompareNumerals(std::string_view a, std::string_view b);

// A file that has a path but is on no disk.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes);

  std::string path() const;

 private:
  detail::File file_;
};

}  // namespace spillway::fuzz
