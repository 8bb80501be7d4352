#include "check.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <tuple>

#include <fmt/core.h>

#include "printable.h"
#include "text_tools.h"

namespace spillway::fuzz {

void Require(bool holds, std::string_view claim) {
  if (!holds) throw std::logic_error(detail::Printable(fmt::format("not true: {}", claim)));
}

void RequireSame(const Strings& actual, const Strings& expected, std::string_view claim) {
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  if (got == actual.end() && wanted == expected.end()) return;
  Require(false, fmt::format("{}; item {} is <{:.400}>, not <{:.400}>", claim, got - actual.begin(),
                             got == actual.end() ? "missing" : *got,
                             wanted == expected.end() ? "missing" : *wanted));
}

std::string Refusal(const std::function<void()>& work) {
  try {
    work();
    return {};
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kIo) throw;
    const std::string_view message = error.what();
    Require(!message.empty() && message.find_first_of("\n\r\x1B") == message.npos,
            "a refusal is one printable line");
    return error.what();
  }
}

std::string TakeLine(std::string_view& input) {
  return std::string(records::TakeUntil(input, '\n'));
}

std::size_t TakeByte(std::string_view& input) {
  if (input.empty()) return 0;
  const auto byte = static_cast<unsigned char>(input.front());
  input.remove_prefix(1);
  return byte;
}

Strings Pieces(std::string_view text, char separator) {
  Strings pieces;
  while (!text.empty()) pieces.emplace_back(records::TakeUntil(text, separator));
  return pieces;
}

int CompareNumerals(std::string_view a, std::string_view b) {
  const auto padded = [width = a.size() + b.size()](std::string_view text) {
    const int sign = records::Consume(text, "-") ? -1 : 1;
    std::string digits(records::TakeDigits(text));
    digits.insert(0, width - digits.size(), '0');
    if (records::Consume(text, ".")) digits += records::TakeDigits(text);
    digits.resize(2 * width, '0');
    return std::tuple(digits.find_first_not_of('0') == digits.npos ? 0 : sign, digits);
  };
  const auto [a_sign, a_digits] = padded(a);
  const auto [b_sign, b_digits] = padded(b);
  if (a_sign != b_sign) return a_sign < b_sign ? -1 : 1;
  return a_sign * std::clamp(a_digits.compare(b_digits), -1, 1);
}

MemoryFile::MemoryFile(std::string_view bytes) {
  const int descriptor = memfd_create("input", MFD_CLOEXEC);
  file_ = detail::File::Duplicate(descriptor, "input");
  close(descriptor);
  file_.Write(bytes);
  // A time without a year depends on this.
  constexpr timespec kModified = {.tv_sec = 1'800'000'000, .tv_nsec = 0};
  futimens(file_.descriptor(), std::array{kModified, kModified}.data());
}

std::string MemoryFile::path() const { return fmt::format("/proc/self/fd/{}", file_.descriptor()); }

}  // namespace spillway::fuzz
