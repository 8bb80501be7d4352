// TakeLineStep of field_scan.h. Highway includes this once for each instruction set.
#if defined(SPILLWAY_LINE_STEP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SPILLWAY_LINE_STEP_INL_H
#undef SPILLWAY_LINE_STEP_INL_H
#else
#define SPILLWAY_LINE_STEP_INL_H
#endif

#include <utility>

#include "field_scan.h"
#include "field_scan_inl.h"
#include "scan_inl.h"

HWY_BEFORE_NAMESPACE();
namespace spillway::detail::HWY_NAMESPACE {

// Whether a byte, with the bits of `kFlip` flipped, is at most `kMost`.
template <char kFlip, char kMost>
struct IsLow {
  template <class Vector>
  HWY_INLINE auto operator()(Vector bytes) const {
    return hn::Lt(hn::Xor(bytes, Splat(bytes, kFlip)), Splat(bytes, kMost + 1));
  }
};
using IsDigit = IsLow<'0', 9>;
using IsSpaceOrControl = IsLow<0, ' '>;

// A quote, a control character or a backslash. The flip puts the first two next to each other.
struct IsStringStop {
  template <class Vector>
  HWY_INLINE auto operator()(Vector bytes) const {
    return hn::Or(IsLow<'"' ^ ' ', ' '>()(bytes), Equals(bytes, '\\'));
  }
};

HWY_INLINE bool HasLiteral(const char* text, const LineStep& step, std::uint64_t literal_bits) {
  const hn::CappedTag<std::uint8_t, LineStep::kMaxLiteralBytes> tag;
  std::uint64_t same = 0;
  for (std::size_t at = 0; at < LineStep::kMaxLiteralBytes; at += hn::Lanes(tag)) {
    const auto equal = hn::Eq(LoadBytes(tag, text + at), LoadBytes(tag, &step.padded_literal[at]));
    same |= MaskBits(tag, equal) << at;
  }
  return (~same & literal_bits) == 0;
}

// Each of these returns the end of what begins at `at`, or null if it is malformed.

HWY_INLINE const char* EndOfDigits(const char* at) {
  constexpr std::size_t kBytes = 32;
  const char* end = at;
  for (std::size_t digits = kBytes; digits == kBytes; end += digits) {
    digits = DistanceIn(~MatchBlock<kBytes>(end, IsDigit()));
  }
  return end != at ? end : nullptr;
}

HWY_INLINE const char* EndOfScalar(const char* at) {
  if (*at > '9') {
    const bool is_false = *at == 'f';
    const auto word = Load<std::uint32_t>(at + is_false);
    const char* const wanted = is_false ? "alse" : *at == 't' ? "true" : "null";
    return word == Load<std::uint32_t>(wanted) ? at + is_false + sizeof word : nullptr;
  }
  if (*at == '-') ++at;
  const char* end = EndOfDigits(at);
  // Zeros come at random, so this takes no branch on the first digit alone.
  if (end == nullptr || int{*at == '0'} + int{end != at + 1} == 2) return nullptr;
  if (*end == '.' && (end = EndOfDigits(end + 1)) == nullptr) return nullptr;
  if ((*end | ('e' ^ 'E')) != 'e') return end;
  return EndOfDigits(end + (end[1] == '+' || end[1] == '-' ? 2 : 1));
}

HWY_INLINE const char* EndOfWord(const char* at) {
  if (*at == '"') return nullptr;
  for (std::size_t bytes = 64; bytes == 64; at += bytes) {
    bytes = DistanceIn(MatchBlock(at, IsSpaceOrControl()));
  }
  return at;
}

HWY_INLINE const char* EndOfEscape(const char* at) {
  static constexpr auto kIsShortEscape = [] {
    std::array<bool, 256> is_escape{};
    for (const char byte : std::string_view("\"\\/bfnrt")) is_escape[byte & 0xFF] = true;
    return is_escape;
  }();
  if (kIsShortEscape[at[1] & 0xFF]) return at + 2;
  const auto is_hex = [](char byte) {
    return int{byte >= '0' && byte <= '9'} + int{(byte | ' ') >= 'a' && (byte | ' ') <= 'f'};
  };
  const bool is_code = is_hex(at[2]) + is_hex(at[3]) + is_hex(at[4]) + is_hex(at[5]) == 4;
  return at[1] == 'u' && is_code ? at + 6 : nullptr;
}

// No line depends on another, so the processor works on several at once.
template <class FindEnd>
HWY_INLINE LineSet TakeWhereItFits(const char* text, const LineStep& given, LineSet lines,
                                   LineCursors& cursors, FindEnd find_end) {
  const LineStep step = given;
  const std::uint64_t literal_bits = ~BitsFrom(step.literal_bytes);
  if (step.is_uncertain) {
    for (const std::size_t line : LinesIn(lines)) {
      lines ^= LineSet{!HasLiteral(text + cursors.places[line], step, literal_bits)} << line;
    }
  }
  LineSet taken = lines;
  for (const std::size_t line : LinesIn(lines)) {
    const std::size_t place = cursors.places[line];
    const std::size_t leaf = place + step.literal_bytes;
    std::size_t bytes = 0;
    if (HWY_UNLIKELY(!HasLiteral(text + place, step, literal_bits) ||
                     !find_end(text + leaf, line, bytes))) {
      taken ^= LineSet{1} << line;
      continue;
    }
    cursors.leaf_starts[line] = static_cast<std::uint32_t>(leaf);
    cursors.places[line] = static_cast<std::uint32_t>(leaf + bytes);
  }
  return taken;
}

// Each round takes the strings that are still open past an escape or 64 bytes, so that there is no
// branch on a string's length. Where nearly all are short, the first looks at only 32 bytes and
// does branch. Later rounds also pass over escaped slashes and quotes, of which one string may have
// many.
HWY_INLINE LineSet TakeStrings(const char* text, const LineStep& step, LineSet lines,
                               LineCursors& cursors) {
  LineSet open = 0;
  const auto stop_at = [&](const char* at, std::size_t line) HWY_ATTR {
    open |= LineSet{*at != '"'} << line;
    return at + 1;
  };
  const auto first_stop = [&](const char* at, std::size_t line, std::size_t& bytes) HWY_ATTR {
    bytes = DistanceIn(MatchBlock(at, IsStringStop())) + 1;
    stop_at(at + bytes - 1, line);
    return true;
  };
  const auto near_stop = [&](const char* at, std::size_t line, std::size_t& bytes) HWY_ATTR {
    bytes = DistanceIn(MatchBlock<32>(at, IsStringStop()) | std::uint64_t{1} << 32) + 1;
    if (HWY_UNLIKELY(at[bytes - 1] != '"')) {
      asm volatile("");  // Keeps the branch.
      open |= LineSet{1} << line;
    }
    return true;
  };
  const auto next_stop = [&](const char* at, std::size_t line) HWY_ATTR {
    const std::uint64_t escaped = MatchBlock(at, IsByte{'/'}) | MatchBlock(at, IsByte{'"'});
    const std::uint64_t escapes = MatchBlock(at, IsByte{'\\'}) & escaped >> 1;
    const std::size_t distance =
        DistanceIn(MatchBlock(at, IsStringStop()) & ~(escapes | escapes << 1));
    cursors.with_escapes |= LineSet{DistanceIn(escapes) < distance} << line;
    return stop_at(at + distance, line);
  };
  lines = step.has_long_strings ? TakeWhereItFits(text, step, lines, cursors, first_stop)
                                : TakeWhereItFits(text, step, lines, cursors, near_stop);
  cursors.long_strings = open;
  while (open != 0) {
    for (const std::size_t line : LinesIn(std::exchange(open, 0))) {
      const char* at = text + cursors.places[line] - 1;
      if (*at == '\\') {
        cursors.with_escapes |= LineSet{1} << line;
        at = EndOfEscape(at);
      } else if (static_cast<unsigned char>(*at) < ' ') {
        at = nullptr;
      }
      if (HWY_UNLIKELY(at == nullptr)) {
        lines ^= LineSet{1} << line;
        cursors.places[line] = cursors.leaf_starts[line] - step.literal_bytes;
      } else {
        cursors.places[line] = static_cast<std::uint32_t>(next_stop(at, line) - text);
      }
    }
  }
  return lines;
}

inline LineSet TakeLineStep(const char* text, const LineStep& step, LineSet lines,
                            LineCursors& cursors) {
  cursors.with_escapes = cursors.long_strings = 0;
  const auto take = [&](auto end_of) HWY_ATTR {
    const auto find_end = [=](const char* at, std::size_t, std::size_t& bytes) HWY_ATTR {
      const char* const end = end_of(at);
      bytes = end != nullptr ? static_cast<std::size_t>(end - at) : 0;
      return end != nullptr;
    };
    return TakeWhereItFits(text, step, lines, cursors, find_end);
  };
  switch (step.leaf) {
    case LeafKind::kString:
      return TakeStrings(text, step, lines, cursors);
    case LeafKind::kScalar:
      return take([](const char* at) HWY_ATTR { return EndOfScalar(at); });
    case LeafKind::kWord:
      return take([](const char* at) HWY_ATTR { return EndOfWord(at); });
    case LeafKind::kNone:
      break;
  }
  return take([](const char* at) HWY_ATTR { return at; });
}

}  // namespace spillway::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
