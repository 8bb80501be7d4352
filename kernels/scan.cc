// Highway compiles this file once per instruction set. Dispatch is our own, because loading
// Highway's shared library costs 5 ms of start-up.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <spillway/detail/bytes.h>
#include <spillway/scan.h>

#include "scan_targets.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scan.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace spillway::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<std::uint8_t, 64>;

// One bit for each of the 64 bytes at `text`.
template <class Match>
HWY_INLINE std::uint64_t MatchBlock(const char* text, const Match& match) {
  const Tag tag;
  std::uint64_t mask = 0;
  for (std::size_t at = 0; at < 64; at += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(text + at));
    std::uint64_t bits = 0;
    hn::StoreMaskBits(tag, match(bytes), reinterpret_cast<std::uint8_t*>(&bits));
    mask |= bits << at;
  }
  return mask;
}

template <class Match>
HWY_NOINLINE std::uint64_t MatchCopy(std::string_view text, const Match& match) {
  std::array<char, 64> copy{};
  Copy(copy.data(), text.substr(0, copy.size()));
  return MatchBlock(copy.data(), match);
}

// As MatchBlock for a text of any size; bits past its end are unspecified. Loading past the end
// cannot fault within a page, but the sanitizers would report it.
template <class Match>
HWY_INLINE std::uint64_t MatchAnySize(std::string_view text, const Match& match) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || HWY_IS_ASAN || HWY_IS_TSAN
  const bool can_load = text.size() >= 64;
#else
  const bool can_load = reinterpret_cast<std::uintptr_t>(text.data()) % 4096 <= 4096 - 64;
#endif
  return HWY_LIKELY(can_load) ? MatchBlock(text.data(), match) : MatchCopy(text, match);
}

HWY_INLINE std::uint64_t BitsFrom(std::size_t first) {
  return (~std::uint64_t{0} << first % 64) & -std::uint64_t{first < 64};
}

HWY_INLINE hn::Mask<Tag> Equals(hn::Vec<Tag> bytes, char byte) {
  return hn::Eq(bytes, hn::Set(Tag(), static_cast<std::uint8_t>(byte)));
}

struct IsBlank {
  HWY_INLINE hn::Mask<Tag> operator()(hn::Vec<Tag> bytes) const {
    const auto line_end = hn::Or(Equals(bytes, '\n'), Equals(bytes, '\r'));
    const auto space = hn::Or(Equals(bytes, ' '), Equals(bytes, '\t'));
    return hn::Or(hn::Or(line_end, space), Equals(bytes, '\f'));
  }
};

struct IsEither {
  char a, b;
  HWY_INLINE hn::Mask<Tag> operator()(hn::Vec<Tag> bytes) const {
    return hn::Or(Equals(bytes, a), Equals(bytes, b));
  }
};

// Writes positions in fours, wanted or not, so that most blocks take no unpredictable branch.
HWY_INLINE std::uint16_t* ListBits(std::uint64_t mask, std::size_t base, std::uint16_t* to) {
  std::uint16_t* const end = to + hwy::PopCount(mask);
  do {
    for (int i = 0; i < 4; ++i) {
      const auto bit = hwy::Num0BitsBelowLS1Bit_Nonzero64(mask | std::uint64_t{1} << 63);
      *to++ = static_cast<std::uint16_t>(base + bit);
      mask &= mask - 1;
    }
  } while (mask != 0);
  return end;
}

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
    to = ListBits(MatchBlock(text.data() + at, match), at, to);
  }
  if (at < size) to = ListBits(MatchAnySize(text.substr(at), match) & ~BitsFrom(size - at), at, to);
  return static_cast<std::size_t>(to - positions.data());
}

}  // namespace spillway::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spillway::detail {

std::vector<ScanTarget> SupportedScanTargets() {
  std::vector<ScanTarget> targets;
#if HWY_ARCH_X86
  __builtin_cpu_init();
  const bool sse4 = __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt");
  const bool avx2 = sse4 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
  const bool avx3 = avx2 && __builtin_cpu_supports("avx512bw") &&
                    __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  if (avx3) targets.push_back({"AVX3", HWY_CHOOSE_AVX3(BlankMask), HWY_CHOOSE_AVX3(FindEither)});
  if (avx2) targets.push_back({"AVX2", HWY_CHOOSE_AVX2(BlankMask), HWY_CHOOSE_AVX2(FindEither)});
  if (sse4) targets.push_back({"SSE4", HWY_CHOOSE_SSE4(BlankMask), HWY_CHOOSE_SSE4(FindEither)});
  // Highway leaves out targets below the compiler's own baseline.
  std::erase_if(targets, [](const ScanTarget& target) { return target.blank_mask == nullptr; });
#endif
  targets.push_back({"baseline", HWY_STATIC_DISPATCH(BlankMask), HWY_STATIC_DISPATCH(FindEither)});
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

}  // namespace spillway::detail
#endif
