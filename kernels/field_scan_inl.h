// The kernels of field_scan.h. Highway includes this once for each instruction set.
#if defined(SPILLWAY_FIELD_SCAN_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SPILLWAY_FIELD_SCAN_INL_H
#undef SPILLWAY_FIELD_SCAN_INL_H
#else
#define SPILLWAY_FIELD_SCAN_INL_H
#endif

#include <algorithm>
#include <cstring>

#include "field_scan.h"
#include "scan_inl.h"

HWY_BEFORE_NAMESPACE();
namespace spillway::detail::HWY_NAMESPACE {

struct IsByte {
  char byte;

  template <class Vector>
  HWY_INLINE auto operator()(Vector bytes) const {
    return Equals(bytes, byte);
  }
};

// Bit i is the parity of bits 0 to i.
HWY_INLINE std::uint64_t PrefixParity(std::uint64_t bits) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
  const __m128i product = _mm_clmulepi64_si128(_mm_cvtsi64_si128(static_cast<std::int64_t>(bits)),
                                               _mm_set1_epi8(-1), 0);
  return static_cast<std::uint64_t>(_mm_cvtsi128_si64(product));
#else
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
#endif
}

// As ListBits, for a mask with many.
HWY_INLINE void ListManyBits(std::uint64_t mask, std::size_t base, std::uint32_t* to) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX3_DL
  const hn::Full512<std::uint32_t> words;
  __m512i places = _mm512_maskz_compress_epi8(mask, hn::Iota(hn::Full512<std::uint8_t>(), 0).raw);
  for (const std::uint32_t* const end = to + hwy::PopCount(mask);; to += kSpareMarks) {
    const auto first =
        hn::PromoteTo(words, hn::Vec128<std::uint8_t>{_mm512_castsi512_si128(places)});
    hn::StoreU(hn::Add(first, hn::Set(words, static_cast<std::uint32_t>(base))), words, to);
    if (to + kSpareMarks >= end) break;
    places = _mm512_alignr_epi32(places, places, 4);
  }
#else
  ListBits<8>(mask, base, to);
#endif
}

// Copies padded text of under 64 bytes to padded space, without the bytes that the mask has.
HWY_INLINE char* CopyWithout(std::string_view text, std::uint64_t dropped, char* to) {
  char* const end = to + text.size() - hwy::PopCount(dropped);
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX3_DL
  _mm512_storeu_si512(to, _mm512_maskz_compress_epi8(~dropped, _mm512_loadu_si512(text.data())));
#else
  // Each copy overwrites a dropped byte with all that follows it.
  std::memcpy(to, text.data(), 64);
  for (std::size_t count = 0; dropped != 0; dropped &= dropped - 1, ++count) {
    const std::size_t at = DistanceIn(dropped);
    std::memcpy(to + (at - count), text.data() + at + 1, 64);
  }
#endif
  return end;
}

inline std::size_t FindInPadded(std::string_view text, char byte) {
  if (text.data() == nullptr) return 0;
  const std::size_t near = DistanceIn(MatchBlock(text.data(), IsByte{byte}));
  return std::min(std::min(near, text.size()) == 64 ? text.find(byte, 64) : near, text.size());
}

inline char* DropEscapes(std::string_view text, char escape, char* to) {
  if (text.size() >= 64) return nullptr;
  const std::uint64_t all = ~BitsFrom(text.size());
  std::uint64_t escaped = MatchBlock(text.data(), IsByte{'"'}) & all;
  std::uint64_t escapes = escaped & PrefixParity(escaped);
  if (escape != '"') {
    escaped |= MatchBlock(text.data(), IsByte{'/'}) & all;
    escapes = MatchBlock(text.data(), IsByte{escape}) & all;
  }
  return (escapes << 1 & ~escaped) == 0 ? CopyWithout(text, escapes, to) : nullptr;
}

[[gnu::cold]] inline bool FollowsPadding(std::string_view before, Dialect dialect) {
  while (before.ends_with(' ') && dialect.separator != ' ') before.remove_suffix(1);
  return before.empty() || before.back() == dialect.separator ||
         before.back() == dialect.terminator || before.back() == '\0';
}

// The bytes of the scan's next block that lie inside quotes.
HWY_INLINE std::uint64_t QuotedBytes(std::string_view text, Dialect dialect, std::uint64_t quotes,
                                     std::uint64_t delimiters, std::uint64_t harmless_after_quote,
                                     RowScan& scan) {
  // A quote after a closing one is an escaped quote, and opens again.
  std::uint64_t may_open = delimiters << 1 | scan.quote_may_open;
  std::uint64_t quoted = PrefixParity(quotes) ^ -scan.in_quotes;
  const auto misplaced = [&] { return quotes & quoted & ~(may_open | quotes << 1); };
  while (HWY_UNLIKELY(misplaced() != 0)) {
    const std::uint64_t first = misplaced() & -misplaced();
    if (FollowsPadding(text.substr(0, scan.scanned + DistanceIn(first)), dialect)) {
      may_open |= first;
    } else {
      quotes ^= first;
      quoted ^= -first;
    }
  }
  const std::uint64_t closing = quotes & ~quoted;
  scan.text_after_quotes |=
      (closing << 1 | scan.after_closing_quote) & ~(delimiters | quotes | harmless_after_quote);
  scan.after_closing_quote = closing >> 63;
  scan.quote_may_open = (delimiters | closing) >> 63;
  scan.in_quotes = quoted >> 63;
  return quoted;
}

// Those of a block that lie outside quotes.
struct BlockMarks {
  std::uint64_t terminators;
  std::uint64_t delimiters;  // With the terminators.
};

template <bool kHasSeparator, bool kHasQuotes>
HWY_INLINE BlockMarks FindMarks(const char* block, std::uint64_t valid, std::string_view text,
                                Dialect dialect, RowScan& scan) {
  const std::uint64_t terminators = MatchBlock(block, IsByte{dialect.terminator}) & valid;
  std::uint64_t delimiters = terminators;
  if constexpr (kHasSeparator) delimiters |= MatchBlock(block, IsByte{dialect.separator}) & valid;
  if constexpr (!kHasQuotes) return {terminators, delimiters};
  const std::uint64_t quoted =
      QuotedBytes(text, dialect, MatchBlock(block, IsByte{'"'}) & valid, delimiters,
                  MatchBlock(block, IsByte{'\r'}) | ~valid, scan);
  scan.quoted_terminators += hwy::PopCount(terminators & quoted);
  return {terminators & ~quoted, delimiters & ~quoted};
}

template <bool kHasSeparator>
HWY_INLINE void ListMarks(BlockMarks block, std::size_t place, RowScan& scan, std::uint32_t* marks,
                          std::uint32_t* row_ends) {
  auto [terminators, delimiters] = block;
  if constexpr (!kHasSeparator) {
    ListBits<2>(delimiters, place, marks + scan.marks);
  } else {
    ListManyBits(delimiters, place, marks + scan.marks);
    std::uint32_t* to = row_ends + scan.rows;
    scan.rows += hwy::PopCount(terminators);
    do {
      for (int i = 0; i < 2; ++i) {
        const std::uint64_t earlier = delimiters & (terminators - 1) & ~terminators;
        *to++ = static_cast<std::uint32_t>(scan.marks + hwy::PopCount(earlier));
        terminators &= terminators - 1;
      }
    } while (terminators != 0);
  }
  scan.marks += hwy::PopCount(delimiters);
}

HWY_INLINE const char* NextBlock(std::string_view text, const RowScan& scan) {
  constexpr std::size_t kPrefetchBytes = 4096;  // The hardware stops at page boundaries.
  const char* const block = text.data() + scan.scanned;
  const auto ahead = reinterpret_cast<std::uintptr_t>(block) + kPrefetchBytes;
  __builtin_prefetch(reinterpret_cast<const void*>(ahead), 0, 2);
  return block;
}

template <bool kHasSeparator, bool kHasQuotes>
void CutRowsOf(std::string_view text, std::size_t until, Dialect dialect, RowScan& carried,
               std::uint32_t* marks, std::uint32_t* row_ends) {
  constexpr std::uint64_t kAll = ~std::uint64_t{0};
  RowScan scan = carried;
  // Many files that could have quotes have none, so until the first there is no state to follow.
  if (scan.in_quotes == 0 && scan.after_closing_quote == 0) {
    for (; scan.scanned + 64 <= until; scan.scanned += 64) {
      const char* const block = NextBlock(text, scan);
      if (kHasQuotes && MatchBlock(block, IsByte{'"'}) != 0) break;
      ListMarks<kHasSeparator>(FindMarks<kHasSeparator, false>(block, kAll, text, dialect, scan),
                               scan.scanned, scan, marks, row_ends);
      scan.quote_may_open = 0;  // FollowsPadding then decides.
    }
  }
  // In one loop, a block's chain of steps would be too long for the processor to overlap the next.
  while (scan.scanned + 64 <= until) {
    std::array<BlockMarks, 256> blocks;
    const std::size_t count = std::min(blocks.size(), (until - scan.scanned) / 64);
    const std::size_t first = scan.scanned;
    for (std::size_t index = 0; index < count; ++index, scan.scanned += 64) {
      blocks[index] =
          FindMarks<kHasSeparator, kHasQuotes>(NextBlock(text, scan), kAll, text, dialect, scan);
    }
    for (std::size_t index = 0; index < count; ++index) {
      ListMarks<kHasSeparator>(blocks[index], first + 64 * index, scan, marks, row_ends);
    }
  }
  if (scan.scanned < until) {
    std::array<char, 64> copy{};
    Copy(copy.data(), text.substr(scan.scanned, until - scan.scanned));
    // The padding is neither a delimiter nor a quote, so the state passes through it.
    const BlockMarks block = FindMarks<kHasSeparator, kHasQuotes>(
        copy.data(), ~BitsFrom(until - scan.scanned), text, dialect, scan);
    ListMarks<kHasSeparator>(block, scan.scanned, scan, marks, row_ends);
    scan.scanned = until;
  }
  if constexpr (!kHasSeparator) {
    for (; scan.rows < scan.marks; ++scan.rows) {
      row_ends[scan.rows] = static_cast<std::uint32_t>(scan.rows);
    }
  }
  carried = scan;
}

inline void CutRows(std::string_view text, std::size_t until, Dialect dialect, RowScan& scan,
                    std::uint32_t* marks, std::uint32_t* row_ends) {
  if (dialect.has_quotes) return CutRowsOf<true, true>(text, until, dialect, scan, marks, row_ends);
  if (dialect.has_separator) {
    return CutRowsOf<true, false>(text, until, dialect, scan, marks, row_ends);
  }
  CutRowsOf<false, false>(text, until, dialect, scan, marks, row_ends);
}

// No line depends on another, so the processor works on several at once.
template <std::size_t kEarlierFields, bool kIsFar>
std::size_t FindFieldEndsOf(const char* text, FieldEnd literal,
                            std::span<const std::uint32_t> line_ends, const std::uint32_t* from,
                            std::uint32_t* found, std::size_t stride, std::uint16_t* doubtful) {
  const IsByte first{static_cast<char>(literal.word)};
  // One load has the byte before and the word, and they differ from these in that byte alone.
  const std::uint64_t mask = literal.mask << 8 | 0xFF;
  const std::uint64_t word = literal.word << 8 | static_cast<std::uint8_t>(literal.doubtful_after);
  std::uint16_t* next_doubtful = doubtful;
  for (std::size_t line = 0; line < line_ends.size(); ++line) {
    const std::size_t start = from[line] + literal.skipped_bytes;
    std::uint64_t matches = MatchBlock(text + start, first);
    std::uint64_t earlier = matches;
    for (std::size_t field = 0; field < kEarlierFields; ++field, matches &= matches - 1) {
      found[field * stride + line] = static_cast<std::uint32_t>(start + DistanceIn(matches));
    }
    std::size_t distance = DistanceIn(matches);
    if constexpr (kIsFar)
      distance += DistanceIn(MatchBlock(text + start + 64, first)) & -(distance / 64);
    const std::size_t at = start + distance;
    found[kEarlierFields * stride + line] = static_cast<std::uint32_t>(at);
    bool is_doubtful = ((Load<std::uint64_t>(text + at - 1) & mask) ^ word) - 1 >= 0xFF ||
                       at + literal.bytes > line_ends[line];
    if constexpr (kEarlierFields != 0) {
      earlier ^= matches;
      is_doubtful |= matches == 0 ||
                     (MatchBlock(text + start - 1, IsByte{literal.doubtful_after}) & earlier) != 0;
    }
    if (HWY_UNLIKELY(is_doubtful)) *next_doubtful++ = static_cast<std::uint16_t>(line);
  }
  return static_cast<std::size_t>(next_doubtful - doubtful);
}

inline std::size_t FindFieldEnds(const char* text, const FieldEnd& literal,
                                 std::span<const std::uint32_t> line_ends,
                                 const std::uint32_t* from, std::uint32_t* found,
                                 std::size_t stride, std::uint16_t* doubtful) {
  constexpr std::array kNear = {FindFieldEndsOf<0, false>, FindFieldEndsOf<1, false>,
                                FindFieldEndsOf<2, false>, FindFieldEndsOf<3, false>};
  static_assert(kNear.size() == FieldEnd::kMaxEarlierFields + 1);
  const auto find = literal.is_far ? FindFieldEndsOf<0, true> : kNear[literal.earlier_fields];
  return find(text, literal, line_ends, from, found, stride, doubtful);
}

}  // namespace spillway::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
