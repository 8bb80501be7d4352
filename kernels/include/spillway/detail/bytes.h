// Unaligned loads, stores and short copies.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace spillway::detail {

static_assert(std::endian::native == std::endian::little, "Spillway needs a little-endian CPU");

// Every engine buffer has this many readable and writable bytes after its end, so that short keys
// are handled as whole words. Functions that rely on it have "padded" in their contract.
inline constexpr std::size_t kPaddingBytes = 64;

template <class T>
T Load(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
char* Store(char* to, T value) {
  std::memcpy(to, &value, sizeof value);
  return to + sizeof value;
}

// Any address will do. Without the asm, g++ drops calls to functions that only prefetch.
[[gnu::always_inline]] inline void Prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

// Into the L2 cache only, which can wait for more lines at once. For a batch of misses in a large
// table (chosen with the race's pairs workloads).
[[gnu::always_inline]] inline void PrefetchFar(const void* address) {
  __builtin_prefetch(address, 0, 2);
  asm volatile("");
}

// Converts between native and big-endian order, in either direction.
template <class Unsigned>
Unsigned BigEndian(Unsigned value) {
  return std::byteswap(value);
}

// For text that is empty or padded. An empty one may have no bytes to load, and gives 16 digits 0.
[[gnu::always_inline]] inline const char* LoadableData(std::string_view text) {
  const char* zeros = "0000000000000000";
  asm("" : "+r"(zeros));  // Or g++ takes a branch, to work out the empty case ahead.
  return text.empty() ? zeros : text.data();
}

// The first min(size, 8) padded bytes as a number that sorts as they do; missing bytes are zero.
inline std::uint64_t LoadPrefix(const char* bytes, std::size_t size) {
  static constexpr auto kMasks = [] {
    std::array<std::uint64_t, 9> masks{};
    for (std::size_t count = 1; count < masks.size(); ++count) {
      masks[count] = ~std::uint64_t{0} << (64 - 8 * count);
    }
    return masks;
  }();
  return BigEndian(Load<std::uint64_t>(bytes)) & kMasks[std::min<std::size_t>(size, 8)];
}

inline char* Copy(char* to, std::string_view from) {
  if (!from.empty()) std::memcpy(to, from.data(), from.size());
  return to + from.size();
}

// The same without a call, for short strings whose length is the same from one to the next.
[[gnu::always_inline]] inline char* CopySteady(char* to, std::string_view from) {
  const std::size_t size = from.size();
  const char* data = from.data();
  asm("" : "+r"(data));  // Or the compiler warns about sizes that a literal never has.
  if (size - 16 <= 16) {
    std::memcpy(to, data, 16);
    std::memcpy(to + size - 16, data + size - 16, 16);
  } else if (size - 8 < 8) {
    std::memcpy(to, data, 8);
    std::memcpy(to + size - 8, data + size - 8, 8);
  } else if (size != 0) {
    std::memcpy(to, data, size);
  }
  return to + size;
}

// Copy between padded buffers. Touches up to 16 bytes past either end, and in exchange has no
// branch on the length of a short string.
inline char* CopyPadded(char* to, std::string_view from) {
  if (from.size() > 32) return Copy(to, from);
  const std::size_t second = std::max<std::size_t>(from.size(), 16) - 16;
  std::memcpy(to, from.data(), 16);
  std::memcpy(to + second, from.data() + second, 16);
  return to + from.size();
}

// The same for text whose length varies more, in exchange for touching all of the padding. An empty
// text needs none.
[[gnu::always_inline]] inline char* CopyWhole(char* to, std::string_view from) {
  if (from.size() - 1 >= kPaddingBytes) return Copy(to, from);
  const char* data = from.data();
  asm("" : "+r"(data));  // Or the compiler warns about sizes that a literal never has.
  std::memcpy(to, data, kPaddingBytes);
  return to + from.size();
}

// For padded text of up to 64 bytes.
inline bool HasZeroByte(std::string_view text) {
  using Bytes = signed char __attribute__((vector_size(16)));
  using Words = std::uint64_t __attribute__((vector_size(16)));
  const Bytes size = Bytes{} + static_cast<signed char>(text.size());
  Bytes places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  Bytes zeros = {};
  for (std::size_t at = 0; at < kPaddingBytes; at += sizeof(Bytes), places += 16) {
    zeros |= (Load<Bytes>(text.data() + at) == 0) & (places < size);
  }
  const auto words = std::bit_cast<Words>(zeros);
  return (words[0] | words[1]) != 0;
}

// The length of the common prefix of two padded strings that agree on the first `known` bytes.
inline std::size_t CommonPrefix(std::string_view a, std::string_view b, std::size_t known = 0) {
  const std::size_t size = std::min(a.size(), b.size());
  for (std::size_t at = known; at < size; at += 8) {
    const auto difference = Load<std::uint64_t>(a.data() + at) ^ Load<std::uint64_t>(b.data() + at);
    if (difference != 0) {
      return std::min(size, at + static_cast<std::size_t>(std::countr_zero(difference)) / 8);
    }
  }
  return size;
}

}  // namespace spillway::detail
