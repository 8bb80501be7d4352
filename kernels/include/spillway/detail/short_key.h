// The form in which a combine table holds a key of up to 15 bytes. A mapper can write such keys
// itself, each followed by its value. These "short records" have one size, so the table need not
// parse them.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <spillway/detail/bytes.h>
#include <spillway/detail/record.h>

namespace spillway::detail {

// The key, zeros, and in the last byte the key's length + 1. So `mark` is never zero.
struct ShortKey {
  static constexpr std::size_t kMaxBytes = 15;

  std::uint64_t low, mark;

  // From padded memory.
  static ShortKey Of(const char* key, std::size_t bytes) {
    using Words = std::uint64_t __attribute__((vector_size(16)));
    // For each length, the mask of its bytes and then its last word.
    alignas(64) static constexpr auto kForms = [] {
      std::array<std::array<std::uint64_t, 4>, kMaxBytes + 1> forms{};
      for (std::uint64_t size = 0; size < forms.size(); ++size) {
        const __uint128_t mask = (__uint128_t{1} << 8 * size) - 1;
        forms[size] = {static_cast<std::uint64_t>(mask), static_cast<std::uint64_t>(mask >> 64), 0,
                       (size + 1) << kLengthShift};
      }
      return forms;
    }();
    const auto* const form = reinterpret_cast<const char*>(&kForms[bytes]);
    return std::bit_cast<ShortKey>((Load<Words>(key) & Load<Words>(form)) |
                                   Load<Words>(form + sizeof(Words)));
  }

  std::size_t bytes() const { return ((mark >> kLengthShift) - 1) & kMaxBytes; }

 private:
  static constexpr int kLengthShift = 56;
};

// Begins an ordinary record in padded memory, and returns where its value goes.
inline char* WriteShortKey(char* to, ShortKey key, std::size_t value_bytes) {
  to = WriteHeader(to, key.bytes(), value_bytes);
  Store(to, key);
  return to + key.bytes();
}

}  // namespace spillway::detail
