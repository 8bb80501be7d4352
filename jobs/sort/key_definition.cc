#include "key_definition.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <string>
#include <system_error>

#include <spillway/error.h>

namespace spillway::jobs {
namespace {

class KeyParser {
 public:
  explicit KeyParser(std::string_view text) : text_(text), rest_(text) {}

  KeyDefinition Parse(const KeyModifiers& defaults) {
    key_.start = TakePosition(1);
    if (key_.start.bytes-- == 0) Reject("characters are counted from 1");
    if (Take(',')) key_.end = TakePosition(0);
    if (!rest_.empty()) Reject("\"" + std::string(rest_) + "\" is not part of a key");
    if (key_.modifiers == KeyModifiers()) {
      key_.modifiers = defaults;
      key_.start.skips_blanks = defaults.skip_blanks;
      if (key_.end) key_.end->skips_blanks = defaults.skip_blanks;
    }
    if (key_.modifiers.numeric && (key_.modifiers.dictionary || key_.modifiers.printable)) {
      throw Error(ErrorCode::kUsage, "-n cannot be combined with -d or -i");
    }
    return key_;
  }

 private:
  KeyPosition TakePosition(std::size_t default_character) {
    KeyPosition position{.fields = TakeCount()};
    if (position.fields-- == 0) Reject("fields are counted from 1");
    position.bytes = Take('.') ? TakeCount() : default_character;
    while (TakeModifier(position)) {
    }
    return position;
  }

  bool TakeModifier(KeyPosition& position) {
    KeyModifiers& modifiers = key_.modifiers;
    if (Take('b')) return modifiers.skip_blanks = position.skips_blanks = true;
    if (Take('d')) return modifiers.dictionary = true;
    if (Take('f')) return modifiers.fold_case = true;
    if (Take('i')) return modifiers.printable = true;
    if (Take('n')) return modifiers.numeric = true;
    if (Take('r')) return modifiers.reverse = true;
    if (rest_.find_first_of("ghMRV") == 0) {
      Reject("the modifier " + std::string(1, rest_[0]) + " is not supported");
    }
    return false;
  }

  std::size_t TakeCount() {
    // A number too large to parse leaves this, which is as far past the end of every line.
    std::size_t count = std::numeric_limits<std::size_t>::max();
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), count);
    if (error == std::errc::invalid_argument) Reject("a number is missing");
    rest_ = {end, rest_.end()};
    return count;
  }

  bool Take(char letter) {
    if (!rest_.starts_with(letter)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  [[noreturn]] void Reject(const std::string& reason) const {
    throw Error(ErrorCode::kUsage, "--key \"" + std::string(text_) + "\": " + reason);
  }

  std::string_view text_;
  std::string_view rest_;
  KeyDefinition key_;
};

// Moves along one line. No step goes past its end.
class FieldWalker {
 public:
  FieldWalker(std::string_view line, std::optional<char> separator)
      : line_(line), separator_(separator) {}

  std::size_t SkipFields(std::size_t at, std::size_t count) const {
    for (; count != 0 && at != line_.size(); --count) {
      at = SkipBytes(FieldEnd(at), separator_ ? 1 : 0);
    }
    return at;
  }

  std::size_t FieldEnd(std::size_t at) const {
    if (separator_) return std::min(line_.find(*separator_, at), line_.size());
    at = SkipBlanks(at);
    while (at != line_.size() && !IsBlank(line_[at])) ++at;
    return at;
  }

  std::size_t WithinField(std::size_t field, const KeyPosition& position) const {
    return SkipBytes(position.skips_blanks ? SkipBlanks(field) : field, position.bytes);
  }

 private:
  std::size_t SkipBlanks(std::size_t at) const {
    while (at != line_.size() && IsBlank(line_[at])) ++at;
    return at;
  }

  std::size_t SkipBytes(std::size_t at, std::size_t count) const {
    return at + std::min(count, line_.size() - at);
  }

  std::string_view line_;
  std::optional<char> separator_;
};

}  // namespace

KeyDefinition ParseKeyDefinition(std::string_view text, const KeyModifiers& defaults) {
  return KeyParser(text).Parse(defaults);
}

std::string_view FindKey(std::string_view line, const KeyDefinition& key,
                         std::optional<char> separator) {
  const FieldWalker walker(line, separator);
  const std::size_t first_field = walker.SkipFields(0, key.start.fields);
  const std::size_t begin = walker.WithinField(first_field, key.start);
  if (!key.end) return line.substr(begin);

  const std::size_t last_field =
      key.end->fields >= key.start.fields
          ? walker.SkipFields(first_field, key.end->fields - key.start.fields)
          : walker.SkipFields(0, key.end->fields);
  const std::size_t end =
      key.end->bytes == 0 ? walker.FieldEnd(last_field) : walker.WithinField(last_field, *key.end);
  return line.substr(begin, std::max(begin, end) - begin);
}

}  // namespace spillway::jobs
