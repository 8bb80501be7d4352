// Vectorised steps for taking records apart. Places are byte offsets from the start of the text.
#pragma once

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace spillway::detail {

// Kernels that ask for "padded lines" may read this far past the end of the last one.
inline constexpr std::size_t kLinePaddingBytes = 256;

struct Dialect {
  char terminator = '\n';
  char separator = ',';
  bool has_separator = false;
  // As in CSV. A quote opens only at the start of a field, after any spaces; elsewhere it is text.
  bool has_quotes = false;
};

// What CutRows carries from one call to the next.
struct RowScan {
  std::size_t scanned = 0;
  std::size_t marks = 0;  // Separators and terminators outside quotes.
  std::size_t rows = 0;
  std::size_t quoted_terminators = 0;
  // These three are 0 or 1.
  std::uint64_t in_quotes = 0;
  std::uint64_t quote_may_open = 1;
  std::uint64_t after_closing_quote = 0;
  std::uint64_t text_after_quotes = 0;  // Not zero once a cell has gone on after its closing quote.
};

// Scans `text` on to `until`, which is its end or a multiple of 64. Adds the places of the marks to
// `marks`, and for each terminator its index there to `row_ends`. Both need room for an entry per
// byte scanned, and kSpareMarks more.
inline constexpr std::size_t kSpareMarks = 16;
void CutRows(std::string_view text, std::size_t until, Dialect dialect, RowScan& scan,
             std::uint32_t* marks, std::uint32_t* row_ends);

// Where the byte first is in text that is null or padded, or else the text's size. A short text
// takes no branch on either.
std::size_t FindInPadded(std::string_view text, char byte);

// The same without a call, where the byte or the end usually comes within 16.
inline std::size_t FindNearInPadded(std::string_view text, char byte) {
#if defined(__SSE2__)
  if (text.data() != nullptr) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(text.data()));
    const unsigned matches = _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte)));
    const std::size_t near =
        std::min<std::size_t>(std::countr_zero(matches | 1U << 16), text.size());
    if (near < 16) return near;
  }
#endif
  return FindInPadded(text, byte);
}

// Copies padded text to padded space without its escapes, and returns the end. An escape is the
// first of two quotes, or else a backslash before a quote or a slash. Returns null if the `escape`
// byte occurs in any other way, or if the text has 64 bytes or more.
char* DropEscapes(std::string_view text, char escape, char* to);

// The literal text that ends a field of a log line.
struct FieldEnd {
  static constexpr std::size_t kWordBytes = 7;
  static constexpr std::size_t kMaxSkippedBytes = 64;
  static constexpr std::size_t kMaxEarlierFields = 3;

  std::uint64_t word = 0;  // Its first kWordBytes,
  std::uint64_t mask = 0;  // and which of the word's bytes those are.
  std::uint32_t bytes = 0;
  std::uint32_t skipped_bytes = 0;  // From the place given to the first field's start.
  // So many short fields come first, each ended by the literal's first byte alone.
  std::uint32_t earlier_fields = 0;
  char doubtful_after = 0;
  bool is_far = false;  // Looks 128 bytes ahead rather than 64. Not with earlier fields.
};

// In each of the padded lines, finds the next byte that could begin the literal, after one for each
// earlier field. The places of field i go to `found[i * stride + line]`. Lists in `doubtful` the
// lines where the word is not there or not near, or where one of those bytes follows
// `doubtful_after`, and returns their number. A byte before `text` must be readable.
std::size_t FindFieldEnds(const char* text, const FieldEnd& literal,
                          std::span<const std::uint32_t> line_ends, const std::uint32_t* from,
                          std::uint32_t* found, std::size_t stride, std::uint16_t* doubtful);

// Some of 64 lines, a bit for each.
using LineSet = std::uint64_t;
inline constexpr std::size_t kLineSetSize = 64;

// The numbers of the lines, as a range.
class LinesIn {
 public:
  explicit LinesIn(LineSet lines) : lines_(lines) {}

  LinesIn begin() const { return *this; }
  static LinesIn end() { return LinesIn(0); }
  std::size_t operator*() const { return static_cast<unsigned>(__builtin_ctzll(lines_)); }
  void operator++() { lines_ &= lines_ - 1; }
  bool operator==(const LinesIn&) const = default;

 private:
  LineSet lines_;
};

enum class LeafKind : std::uint8_t {
  kNone,
  kString,  // A JSON string after its opening quote. It need not be UTF-8.
  kScalar,  // A JSON number, true, false or null.
  kWord,    // All up to a space or control character, unless it begins with a quote.
};

// Literal text, and then a value.
struct LineStep {
  static constexpr std::size_t kMaxLiteralBytes = 32;

  LineStep(std::string_view literal, LeafKind kind)
      : literal_bytes(static_cast<std::uint32_t>(literal.size())), leaf(kind) {
    literal.copy(padded_literal.data(), kMaxLiteralBytes);
  }
  std::string_view literal() const { return {padded_literal.data(), literal_bytes}; }

  std::array<char, kMaxLiteralBytes> padded_literal{};
  std::uint32_t literal_bytes;
  LeafKind leaf;
  // Many lines may lack the literal, so it is worth a pass to leave them out without a branch.
  bool is_uncertain = false;
  // Likewise, many of its strings have escapes or more than 32 bytes.
  bool has_long_strings = false;
};

struct LineCursors {
  std::array<std::uint32_t, kLineSetSize> places;
  // Of the last step's leaves.
  std::array<std::uint32_t, kLineSetSize> leaf_starts;
  LineSet with_escapes;
  LineSet long_strings;  // Those that took more than one round.
};

// Returns those of the padded lines that have the literal and a valid leaf at their place, and
// moves their places past both. Each line is followed by a control character.
LineSet TakeLineStep(const char* text, const LineStep& step, LineSet lines, LineCursors& cursors);

}  // namespace spillway::detail
