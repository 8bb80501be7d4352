#include "printable.h"

#include <algorithm>
#include <array>
#include <cstddef>

#include <fmt/core.h>

namespace spillway::detail {

std::string Printable(std::string_view text) {
  std::string printable;
  unsigned char previous = 0;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    // C2 80 to C2 9F are UTF-8's second range of controls, which terminals also obey.
    const bool is_high_control = previous == 0xC2 && byte >= 0x80 && byte < 0xA0;
    if (is_high_control) printable.replace(printable.size() - 1, 1, "\\xc2");
    if (byte < 0x20 || byte == 0x7F || is_high_control) {
      printable += fmt::format("\\x{:02x}", byte);
    } else {
      printable += character;
    }
    previous = byte;
  }
  return printable;
}

std::string ShellWord(std::string_view text) {
  const auto is_plain = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           std::string_view("0123456789%+,-./:=@_").contains(letter);
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? R"('\'')" : std::string_view(&letter, 1);
  return word + '\'';
}

std::string PrintableSize(std::uint64_t bytes) {
  constexpr std::array kUnits = {"B", "KiB", "MiB", "GiB", "TiB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < kUnits.size(); ++unit) amount /= 1024;
  return fmt::format("{:.{}f} {}", amount, unit == 0 ? 0 : 1, kUnits[unit]);
}

}  // namespace spillway::detail
