// Highway compiles this file once per instruction set. Dispatch is our own, because loading
// Highway's shared library costs 5 ms of start-up.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <spillway/detail/bytes.h>
#include <spillway/scan.h>

#include "scan_targets.h"

// clang-format off
#define HWY_WANT_AVX3_DL
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scan.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "field_scan_inl.h"
#include "line_step_inl.h"
#include "number_scan_inl.h"
#include "scan_inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace spillway::detail::HWY_NAMESPACE {
namespace {

// No two blanks have the same low half, so that picks the only one that a byte can be.
struct IsBlank {
  template <class Vector>
  HWY_INLINE auto operator()(Vector bytes) const {
    alignas(16) static constexpr std::array<std::uint8_t, 16> kBlanks = {
        ' ', 0, 0, 0, 0, 0, 0, 0, 0, '\t', '\n', 0, '\f', '\r', 0, 0};
#if HWY_TARGET == HWY_SCALAR
    return Equals(bytes, kBlanks[hn::GetLane(bytes) % 16]);
#else
    const Vector blanks = hn::LoadDup128(hn::DFromV<Vector>(), kBlanks.data());
    return hn::Eq(bytes, hn::TableLookupBytes(blanks, hn::And(bytes, Splat(bytes, 0x0F))));
#endif
  }
};

struct IsEither {
  char a, b;

  template <class Vector>
  HWY_INLINE auto operator()(Vector bytes) const {
    return hn::Or(Equals(bytes, a), Equals(bytes, b));
  }
};

}  // namespace

std::uint64_t BlankMask(std::string_view text) {
  if (text.empty()) return ~std::uint64_t{0};
  return MatchAnySize(text, IsBlank()) | BitsFrom(text.size());
}

std::size_t FindEither(std::string_view text, char a, char b, Positions& positions) {
  const IsEither match{a, b};
  const std::size_t size = std::min(text.size(), kScanBytes);
  const std::size_t ahead = text.size() >= 2 * kScanBytes ? kScanBytes : 0;
  std::uint16_t* to = positions.data();
  std::size_t at = 0;
  for (; at + 64 <= size; at += 64) {
    // The hardware prefetcher stops at page boundaries.
    __builtin_prefetch(text.data() + at + ahead, 0, 2);
    to = ListBits<4>(MatchBlock(text.data() + at, match), at, to);
  }
  if (at < size)
    to = ListBits<4>(MatchAnySize(text.substr(at), match) & ~BitsFrom(size - at), at, to);
  return static_cast<std::size_t>(to - positions.data());
}

}  // namespace spillway::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spillway::detail {

#define SPILLWAY_SCAN_TARGET(name, choose) \
  {name,                                   \
   choose(BlankMask),                      \
   choose(FindEither),                     \
   choose(CutRows),                        \
   choose(FindInPadded),                   \
   choose(DropEscapes),                    \
   choose(FindFieldEnds),                  \
   choose(TakeLineStep),                   \
   choose(ScanNumbers)}

std::vector<ScanTarget> SupportedScanTargets() {
  std::vector<ScanTarget> targets;
#if HWY_ARCH_X86
  __builtin_cpu_init();
  const bool sse4 = __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt");
  const bool avx2 = sse4 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                    __builtin_cpu_supports("pclmul");
  const bool avx3 = avx2 && __builtin_cpu_supports("avx512bw") &&
                    __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  const bool avx3_dl = avx3 && __builtin_cpu_supports("avx512vbmi2") &&
                       __builtin_cpu_supports("avx512bitalg") && __builtin_cpu_supports("gfni");
  if (avx3_dl) targets.push_back(SPILLWAY_SCAN_TARGET("AVX3_DL", HWY_CHOOSE_AVX3_DL));
  if (avx3) targets.push_back(SPILLWAY_SCAN_TARGET("AVX3", HWY_CHOOSE_AVX3));
  if (avx2) targets.push_back(SPILLWAY_SCAN_TARGET("AVX2", HWY_CHOOSE_AVX2));
  if (sse4) targets.push_back(SPILLWAY_SCAN_TARGET("SSE4", HWY_CHOOSE_SSE4));
  // Highway leaves out targets below the compiler's own baseline.
  std::erase_if(targets, [](const ScanTarget& target) { return target.blank_mask == nullptr; });
#endif
  targets.push_back(SPILLWAY_SCAN_TARGET("baseline", HWY_STATIC_DISPATCH));
  return targets;
}

namespace {

const ScanTarget& BestTarget() {
  static const ScanTarget best = SupportedScanTargets().front();
  return best;
}

}  // namespace

std::uint64_t BlankMask(std::string_view text) { return BestTarget().blank_mask(text); }

std::size_t FindEither(std::string_view text, char a, char b, Positions& positions) {
  return BestTarget().find_either(text, a, b, positions);
}

void CutRows(std::string_view text, std::size_t until, Dialect dialect, RowScan& scan,
             std::uint32_t* marks, std::uint32_t* row_ends) {
  BestTarget().cut_rows(text, until, dialect, scan, marks, row_ends);
}

std::size_t FindInPadded(std::string_view text, char byte) {
  return BestTarget().find_in_padded(text, byte);
}

char* DropEscapes(std::string_view text, char escape, char* to) {
  return BestTarget().drop_escapes(text, escape, to);
}

std::size_t FindFieldEnds(const char* text, const FieldEnd& literal,
                          std::span<const std::uint32_t> line_ends, const std::uint32_t* from,
                          std::uint32_t* found, std::size_t stride, std::uint16_t* doubtful) {
  return BestTarget().find_field_ends(text, literal, line_ends, from, found, stride, doubtful);
}

LineSet TakeLineStep(const char* text, const LineStep& step, LineSet lines, LineCursors& cursors) {
  return BestTarget().take_line_step(text, step, lines, cursors);
}

bool ScanNumbers(NumberKind kind, const std::string_view* texts,
                 std::span<const std::uint16_t> rows, NumberWords& words) {
  return BestTarget().scan_numbers(kind, texts, rows, words);
}

}  // namespace spillway::detail
#endif
