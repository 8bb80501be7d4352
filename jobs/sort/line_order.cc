// A sort key is each key's encoding in turn, then perhaps the line's and the line's length.
//
// No line holds its terminator, so the bytes below that move up by one, which frees 0 to end a text
// without any escapes. In reverse, every bit is flipped.
//
// Where the only key is a number at the line's start, a mark follows it. A line that is just an
// integer, spelled the usual way, ends there, as the number says all. Others sort around it.
#include "line_order.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include <spillway/error.h>

#include "bare_integer.h"
#include "ordered_number.h"

namespace spillway::jobs {
namespace {

using LineLength = std::uint32_t;

// No line is long enough for the last byte of its length to be kBareInteger.
constexpr char kBeforeInteger = '\x00';
constexpr char kBareInteger = '\x80';
constexpr char kAfterInteger = '\xFF';

std::optional<char> ParseSeparator(const std::vector<std::string>& texts) {
  std::optional<char> separator;
  for (const std::string& text : texts) {
    if (text.size() != 1 && text != "\\0") {
      throw Error(ErrorCode::kUsage,
                  "--field-separator takes one byte, or \\0 for NUL, not \"" + text + '"');
    }
    const char byte = text.size() == 1 ? text[0] : '\0';
    if (separator.value_or(byte) != byte) {
      throw Error(ErrorCode::kUsage, "there can be only one --field-separator");
    }
    separator = byte;
  }
  return separator;
}

std::vector<KeyDefinition> ParseKeys(const LineSortFlags& flags) {
  std::vector<KeyDefinition> keys;
  keys.reserve(flags.keys.size());
  for (const std::string& text : flags.keys) {
    keys.push_back(ParseKeyDefinition(text, flags.modifiers));
  }
  if (keys.empty() && flags.modifiers != KeyModifiers{.reverse = flags.modifiers.reverse}) {
    keys.push_back(ParseKeyDefinition("1", flags.modifiers));
  }
  return keys;
}

bool IsBetween(char byte, char low, char high) { return byte >= low && byte <= high; }

char ToUpper(char byte) {
  return IsBetween(byte, 'a', 'z') ? static_cast<char>(byte - 'a' + 'A') : byte;
}

bool IsCompared(char byte, const KeyModifiers& modifiers) {
  if (modifiers.dictionary) {
    return IsBlank(byte) || IsBetween(byte, '0', '9') || IsBetween(ToUpper(byte), 'A', 'Z');
  }
  return !modifiers.printable || IsBetween(byte, ' ', '~');
}

// Changes each byte, 16 at a time where there are so many. `text` may begin at `to`.
char* Recode(std::string_view text, char* to, auto change) {
  using Bytes = unsigned char __attribute__((vector_size(16)));
  if (text.size() < sizeof(Bytes)) {
    return std::transform(text.begin(), text.end(), to,
                          [=](unsigned char byte) { return static_cast<char>(change(byte)); });
  }
  const auto changed_at = [&](std::size_t at) -> Bytes {
    Bytes bytes;
    std::memcpy(&bytes, text.data() + at, sizeof bytes);
    return change(bytes);
  };
  const std::size_t last_at = text.size() - sizeof(Bytes);
  const Bytes last = changed_at(last_at);
  for (std::size_t at = 0; at < last_at; at += sizeof(Bytes)) {
    const Bytes bytes = changed_at(at);
    std::memcpy(to + at, &bytes, sizeof bytes);
  }
  std::memcpy(to + last_at, &last, sizeof last);
  return to + text.size();
}

}  // namespace

LineOrder::LineOrder(const LineSortFlags& flags)
    : keys_(ParseKeys(flags)),
      separator_(ParseSeparator(flags.separators)),
      terminator_(static_cast<unsigned char>(flags.terminator())),
      reverse_(flags.modifiers.reverse),
      ends_with_line_(keys_.empty() || !(flags.stable || flags.unique)),
      has_mark_(ends_with_line_ && keys_.size() == 1 && keys_[0].modifiers.numeric &&
                keys_[0].start.fields == 0 && keys_[0].start.bytes == 0) {}

std::size_t LineOrder::MostBytes(std::size_t lines, std::size_t line_bytes) const {
  return (keys_.size() + 1) * (line_bytes + lines * OrderedNumber::kExtraBytes);
}

std::string_view LineOrder::SortKey(std::string_view line, ByteBuffer& buffer) const {
  if (!has_keys() && !reverse_) return line;
  char* const begin = buffer.Reserve(MostBytes(1, line.size()));
  return {begin, WriteSortKey(begin, line)};
}

void LineOrder::SortKeys(std::span<const std::string_view> lines, ByteBuffer& buffer,
                         std::span<std::string_view> sort_keys) const {
  const std::string_view text(lines.front().begin(), lines.back().end());
  const bool may_be_integers = has_mark_ && !keys_[0].end;
  const bool reverse = keys_[0].modifiers.reverse;
  char* to = buffer.Reserve(MostBytes(lines.size(), text.size()));
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string_view line = lines[index];
    const bool is_padded = std::cmp_greater_equal(text.end() - line.begin(), kBareIntegerReach);
    char* end = may_be_integers && is_padded ? TryWriteBareInteger(line, to, reverse) : nullptr;
    if (end != nullptr) [[likely]] {
      *end++ = kBareInteger;
    } else {
      end = WriteSortKey(to, line);
    }
    sort_keys[index] = {std::exchange(to, end), end};
  }
}

char* LineOrder::WriteSortKey(char* to, std::string_view line) const {
  if (has_mark_) {
    const KeyDefinition& key = keys_[0];
    const OrderedNumber number(key.end ? FindKey(line, key, separator_) : line);
    to = number.Write(to, key.modifiers.reverse);
    const int spelling = number.CompareSpelling(line);
    if (spelling == 0) {
      *to = kBareInteger;
      return to + 1;
    }
    *to++ = (spelling < 0) != reverse_ ? kBeforeInteger : kAfterInteger;
  } else {
    for (const KeyDefinition& key : keys_) {
      to = WriteKey(to, FindKey(line, key, separator_), key.modifiers);
    }
  }
  if (ends_with_line_) {
    static_assert(2 + sizeof(LineLength) <= OrderedNumber::kExtraBytes);
    const auto length = static_cast<LineLength>(line.size());
    to = WriteText(to, line, reverse_);
    std::memcpy(to, &length, sizeof length);
    to += sizeof length;
  }
  return to;
}

void LineOrder::AppendLineOf(std::string_view sort_key, ByteBuffer& out) const {
  if (sort_key.back() == kBareInteger) {
    return AppendBareInteger(sort_key, keys_[0].modifiers.reverse, out);
  }
  LineLength length = 0;
  const char* const length_place = sort_key.end() - sizeof length;
  std::memcpy(&length, length_place, sizeof length);
  const char* const end_mark = length_place - 1;
  const auto restore = [flip = static_cast<unsigned char>(*end_mark),
                        terminator = terminator_](auto code) {
    const auto byte = code ^ flip;
    return byte <= terminator ? byte - 1 : byte;
  };
  out.SetEnd(Recode({end_mark - length, end_mark}, out.Reserve(length), restore));
}

char* LineOrder::WriteKey(char* to, std::string_view text, const KeyModifiers& modifiers) const {
  if (modifiers.numeric) return OrderedNumber(text).Write(to, modifiers.reverse);
  if (modifiers.dictionary || modifiers.printable) {
    const auto is_compared = [&](char byte) { return IsCompared(byte, modifiers); };
    text = {to, std::copy_if(text.begin(), text.end(), to, is_compared)};
  }
  if (modifiers.fold_case) text = {to, std::transform(text.begin(), text.end(), to, ToUpper)};
  return WriteText(to, text, modifiers.reverse);
}

// `text` may begin at `to`.
char* LineOrder::WriteText(char* to, std::string_view text, bool reverse) const {
  const unsigned char flip = reverse ? 0xFF : 0;
  to = Recode(text, to, [flip, terminator = terminator_](auto byte) {
    return (byte < terminator ? byte + 1 : byte) ^ flip;
  });
  *to = static_cast<char>(flip);
  return to + 1;
}

}  // namespace spillway::jobs
