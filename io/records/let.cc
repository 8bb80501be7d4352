#include "let.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include <spillway/detail/digits.h>

#include "regex.h"
#include "text_tools.h"

namespace spillway::records {
namespace {

// The argument's number, if it is in range. A missing argument is `fallback`.
int TakeArgument(std::string_view& arguments, std::string_view what, int least, int most,
                 std::optional<int> fallback) {
  if (arguments.empty() && fallback) return *fallback;
  const std::optional<int> number = WholeNumber<int>(Trimmed(TakeUntil(arguments, ',')));
  if (!number || *number < least || *number > most) {
    ThrowUsage("--let: {} must be a whole number from {} to {}", what, least, most);
  }
  return *number;
}

Let::Function Capture(const std::string& name, std::string_view pattern) {
  // Quotes keep spaces at its ends.
  pattern = Trimmed(pattern);
  if (pattern.size() >= 2 && pattern.front() == '\'' && pattern.back() == '\'') {
    pattern = pattern.substr(1, pattern.size() - 2);
  }
  const Regex compiled(pattern);
  return [name, regex = compiled, group = std::min<std::size_t>(compiled.group_count(), 1)](
             std::string_view value, Batch& batch, std::size_t row) mutable {
    const Regex::Outcome outcome = regex.Search(value);
    if (outcome == Regex::Outcome::kTooCostly) {
      batch.Reject(row, fmt::format("{}: {}", name, Regex::kTooCostlyReason));
    }
    return outcome == Regex::Outcome::kMatch ? regex.Group(group) : std::string_view();
  };
}

Let::Function Substring(std::string_view& arguments) {
  constexpr int kMost = std::numeric_limits<int>::max();
  const int start = TakeArgument(arguments, "the start", -kMost, kMost, std::nullopt);
  const int length = TakeArgument(arguments, "the length", 1, kMost, kMost);
  if (start == 0) ThrowUsage("--let: substr counts from 1, or from -1 at the end");
  return [=](std::string_view value, Batch&, std::size_t) {
    const std::ptrdiff_t first = start > 0 ? start - 1 : std::ssize(value) + start;
    return value.substr(std::clamp<std::ptrdiff_t>(first, 0, std::ssize(value)), length);
  };
}

Let::Function ChangeCase(char first_from, char first_to) {
  return [=](std::string_view value, Batch& batch, std::size_t) {
    char* const to = batch.Allocate(value.size());
    std::ranges::transform(value, to, [=](char byte) {
      return byte >= first_from && byte < first_from + 26
                 ? static_cast<char>(byte - first_from + first_to)
                 : byte;
    });
    return std::string_view(to, value.size());
  };
}

Let::Function UrlDecode(char plus) {
  return [=](std::string_view value, Batch& batch, std::size_t) {
    if (detail::FindInPadded(value, '%') == value.size() && (plus == '+' || !value.contains('+'))) {
      return value;
    }
    char* const begin = batch.Allocate(value.size());
    char* to = begin;
    for (std::size_t at = 0; at < value.size(); ++at) {
      const auto byte = value[at] == '%' && at + 2 < value.size()
                            ? WholeNumber<std::uint8_t>(value.substr(at + 1, 2), 16)
                            : std::nullopt;
      *to++ = byte ? static_cast<char>(*byte) : value[at] == '+' ? plus : value[at];
      at += byte ? 2 : 0;
    }
    return std::string_view(begin, to);
  };
}

// Needs room for INET6_ADDRSTRLEN bytes.
char* WriteAddress(char* to, int family, const std::array<unsigned char, 16>& bytes) {
  if (family == AF_INET6) return to + std::strlen(inet_ntop(family, &bytes, to, INET6_ADDRSTRLEN));
  // inet_ntop would spend half of the job's time in sprintf.
  for (std::size_t index = 0; index < 4; ++index) {
    to = detail::Store(detail::WriteWholeNumber(to, bytes[index]), '.');
  }
  return to - 1;
}

Let::Function NetworkPrefix(const std::string& name, std::string_view& arguments) {
  const int bits = TakeArgument(arguments, "the prefix length", 0, 128, std::nullopt);
  const int v4_bits = std::min(bits, 32);
  const int v6_bits =
      TakeArgument(arguments, "the IPv6 prefix length", 0, 128, bits > 32 ? bits : 64);
  return [=](std::string_view value, Batch& batch, std::size_t row) {
    // Of a forwarded-for list, the first is the client.
    std::string_view address = Trimmed(value.substr(0, value.find(',')));
    if (address.contains('.')) Consume(address, "::ffff:");
    const int family = !address.contains(':') ? AF_INET : AF_INET6;
    std::array<char, INET6_ADDRSTRLEN + 4> text{};
    std::array<unsigned char, 16> bytes{};
    if (address.copy(text.data(), text.size() - 1) != address.size() ||
        inet_pton(family, text.data(), bytes.data()) != 1) {
      batch.Reject(row, fmt::format("{}: {} is not an IP address", name, Excerpt(value)));
      return std::string_view();
    }
    const int kept_bits = family == AF_INET ? v4_bits : v6_bits;
    for (int index = kept_bits / 8; index < 16; ++index) {
      bytes[index] &= index == kept_bits / 8 ? 0xFF00 >> kept_bits % 8 : 0;
    }
    char* const begin = batch.Allocate(text.size());
    char* const slash = WriteAddress(begin, family, bytes);
    return std::string_view(begin, detail::WriteWholeNumber(detail::Store(slash, '/'), kept_bits));
  };
}

}  // namespace

Let::Let(std::string_view text) {
  std::string_view rest = Trimmed(text);
  name_ = Trimmed(TakeUntil(rest, '='));
  const std::string_view function = Trimmed(TakeUntil(rest, '('));
  if (name_.empty() || !rest.ends_with(')')) {
    ThrowUsage("--let takes NAME=FUNCTION(FIELD,...), not {}", Excerpt(text));
  }
  rest.remove_suffix(1);
  source_ = Trimmed(TakeUntil(rest, ','));
  if (function == "regex") {
    if (rest.empty()) ThrowUsage("--let: regex takes a field and a pattern");
    function_ = Capture(name_, std::exchange(rest, {}));
  } else if (function == "substr") {
    function_ = Substring(rest);
  } else if (function == "lower") {
    function_ = ChangeCase('A', 'a');
  } else if (function == "upper") {
    function_ = ChangeCase('a', 'A');
  } else if (function == "urldecode") {
    function_ = UrlDecode('+');
  } else if (function == "formdecode") {
    function_ = UrlDecode(' ');
  } else if (function == "network") {
    function_ = NetworkPrefix(name_, rest);
  } else {
    ThrowUsage(
        "--let has no function {}; it has regex(FIELD,PATTERN), substr(FIELD,START[,LENGTH]), "
        "lower(FIELD), upper(FIELD), urldecode(FIELD), formdecode(FIELD) and network(FIELD,BITS)",
        Excerpt(function));
  }
  if (!rest.empty()) ThrowUsage("--let: {} has too many arguments", function);
}

Stage Let::MakeStage(TextField from, TextField to) const {
  return [from, to, function = function_](Batch& batch) {
    for (const std::size_t row : batch.live()) {
      const std::string_view value = batch[from][row];
      batch[to][row] = value.empty() ? value : function(value, batch, row);
    }
  };
}

}  // namespace spillway::records
