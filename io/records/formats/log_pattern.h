// An access log's layout, read from the server's configuration.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace spillway::records {

// What a field may hold decides whether the text that follows it can also occur inside it.
enum class LogValue : std::uint8_t {
  kAny,
  kWord,       // No spaces.
  kAddresses,  // "a, b", perhaps IPv6.
  kUpstreams,  // "a, b : c".
  kUser,
  kRequest,
  kTime,
};

struct LogField {
  std::vector<std::string> names;  // The first is the one that is shown.
  LogValue value = LogValue::kAny;
  std::string end = {};           // The literal text after it.
  std::size_t inner_ends = 0;     // How often that occurs inside it.
  std::string time_pattern = {};  // If the format spells it out.
  bool is_quoted = false;
};

struct LogPattern {
  std::string prefix;
  std::vector<LogField> fields;
};

// The length of the field at the front of `text`, or npos if it has no end there.
std::size_t FieldBytes(const LogField& field, std::string_view text, bool is_last);

// Both take the directive, its quoted argument, or the bare format. They throw Error(kUsage).
LogPattern ReadNginxFormat(std::string_view pasted);
LogPattern ReadApacheFormat(std::string_view pasted);

}  // namespace spillway::records
