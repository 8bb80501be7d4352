// GNU sort's KEYDEF: which part of a line is compared, and how.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace spillway::jobs {

struct KeyModifiers {
  bool skip_blanks = false;  // b
  bool dictionary = false;   // d
  bool fold_case = false;    // f
  bool printable = false;    // i
  bool numeric = false;      // n
  bool reverse = false;      // r

  bool operator==(const KeyModifiers&) const = default;
};

struct KeyPosition {
  std::size_t fields = 0;  // How many come before the one that it lies in.
  std::size_t bytes = 0;   // Into that field. At a key's end, 0 means the whole field.
  bool skips_blanks = false;
};

struct KeyDefinition {
  KeyPosition start;
  std::optional<KeyPosition> end;  // By default, the line's.
  KeyModifiers modifiers;
};

// A key without modifiers takes all of `defaults`. Throws a usage Error.
KeyDefinition ParseKeyDefinition(std::string_view text, const KeyModifiers& defaults);

// Only under -z can a line hold LF.
inline bool IsBlank(char byte) { return byte == ' ' || byte == '\t' || byte == '\n'; }

// Without a separator, each field is a run of blanks and then a run of other bytes.
std::string_view FindKey(std::string_view line, const KeyDefinition& key,
                         std::optional<char> separator);

}  // namespace spillway::jobs
