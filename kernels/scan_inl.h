// Turns bytes into bit masks. Highway includes this once for each instruction set.
#if defined(SPILLWAY_SCAN_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SPILLWAY_SCAN_INL_H
#undef SPILLWAY_SCAN_INL_H
#else
#define SPILLWAY_SCAN_INL_H
#endif

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <hwy/highway.h>
#include <spillway/detail/bytes.h>

HWY_BEFORE_NAMESPACE();
namespace spillway::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class Tag>
HWY_INLINE auto LoadBytes(Tag tag, const char* text) {
  return hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(text));
}

template <class Tag, class Mask>
HWY_INLINE std::uint64_t MaskBits(Tag tag, Mask mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(tag, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

// One bit for each of the bytes at `text`.
template <std::size_t kBytes = 64, class Match>
HWY_INLINE std::uint64_t MatchBlock(const char* text, const Match& match) {
  const hn::CappedTag<std::uint8_t, kBytes> tag;
  std::uint64_t mask = 0;
  for (std::size_t at = 0; at < kBytes; at += hn::Lanes(tag)) {
    mask |= MaskBits(tag, match(LoadBytes(tag, text + at))) << at;
  }
  return mask;
}

template <class Match>
HWY_NOINLINE std::uint64_t MatchCopy(std::string_view text, Match match) {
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

// The place of the lowest bit, or 64. Where it can, this takes no branch.
HWY_INLINE std::size_t DistanceIn(std::uint64_t mask) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
  return _tzcnt_u64(mask);
#else
  return static_cast<std::size_t>(std::countr_zero(mask));
#endif
}

template <class Vector>
HWY_INLINE Vector Splat(Vector /*like*/, char byte) {
  return hn::Set(hn::DFromV<Vector>(), static_cast<std::uint8_t>(byte));
}

template <class Vector>
HWY_INLINE auto Equals(Vector bytes, char byte) {
  return hn::Eq(bytes, Splat(bytes, byte));
}

// Writes places a few at a time, wanted or not, so that most blocks take no unpredictable branch.
template <int kAtOnce, class Place>
HWY_INLINE Place* ListBits(std::uint64_t mask, std::size_t base, Place* to) {
  Place* const end = to + hwy::PopCount(mask);
  do {
    for (int i = 0; i < kAtOnce; ++i) {
      *to++ = static_cast<Place>(base + DistanceIn(mask));
      mask &= mask - 1;
      asm("" : "+r"(mask));  // Or g++ gathers the places into a vector, which is slower.
    }
  } while (mask != 0);
  return end;
}

}  // namespace spillway::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
