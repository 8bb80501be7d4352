// Keys of a fixed size up to eight bytes are handled as numbers, which sort as their bytes do.
#pragma once

#include <cstddef>
#include <cstdint>

#include <spillway/detail/bytes.h>

namespace spillway::detail {

constexpr bool IsNumberKey(std::size_t key_bytes) { return key_bytes >= 1 && key_bytes <= 8; }

// Both need padded memory.
inline std::uint64_t LoadNumberKey(const char* from, std::size_t key_bytes) {
  return BigEndian(Load<std::uint64_t>(from)) >> (64 - 8 * key_bytes);
}

inline char* StoreNumberKey(char* to, std::uint64_t number, std::size_t key_bytes) {
  Store(to, BigEndian(number << (64 - 8 * key_bytes)));
  return to + key_bytes;
}

// The space that a table gives to a value.
constexpr std::size_t TotalBytes(std::size_t value_bytes) { return (value_bytes + 7) / 8 * 8; }

// The two halves of the product, mixed. It is all that the combine tables' hashes are made of, as
// xxHash takes twice the instructions.
inline std::uint64_t FoldedProduct(std::uint64_t a, std::uint64_t b) {
#if defined(__x86_64__)
  // g++ would pass the product through memory.
  std::uint64_t high = 0;
  asm("mulq %2" : "+a"(a), "=d"(high) : "rm"(b) : "cc");
  return a ^ high;
#else
  return a * b ^ static_cast<std::uint64_t>(__uint128_t{a} * b >> 64);
#endif
}

inline std::uint64_t Scrambled(std::uint64_t number) {
  return FoldedProduct(number, 0x9E3779B97F4A7C15);
}

// After only one round, keys that differ in some stretches of bits crowd together whatever the
// seed.
inline std::uint64_t HashNumber(std::uint64_t seeded) { return Scrambled(Scrambled(seeded)); }

// A view of the combine tables, through which an emit finds its key's running total.
struct TotalFinder {
  // Of a DenseTable, whose keys are near if it fits the cache and far if not.
  std::uint64_t first_key = 0;
  std::uint64_t near_keys = 0;
  std::uint64_t far_keys = 0;
  std::uint64_t* present = nullptr;
  char* totals = nullptr;  // Zeros for a key that is not present.
  std::size_t* size = nullptr;

  // Returns false if the table has the key already.
  bool Insert(std::uint64_t index) const {
    const std::uint64_t bit = std::uint64_t{1} << index % 64;
    if ((present[index / 64] & bit) != 0) return false;
    present[index / 64] |= bit;
    ++*size;
    return true;
  }

  // While a far total is being fetched, its index and the value wait in this circular list.
  static constexpr std::size_t kWaitingFolds = 64;
  static constexpr std::uint64_t kNoIndex = ~std::uint64_t{0};
  static constexpr std::size_t WaitingBytes(std::size_t value_bytes) {
    return sizeof kNoIndex + TotalBytes(value_bytes);
  }
  char* waiting = nullptr;

  // Of a CombineTable whose keys are not numbers, while it is in use.
  bool takes_short_records = false;

  // Of one whose keys are.
  char* slots = nullptr;
  std::uint64_t slot_mask = 0;
  std::uint64_t seed = 0;

  // Null for a new key, and for one that would take a search.
  char* FindHashed(std::uint64_t key, std::size_t value_bytes) const {
    const std::uint64_t seeded = key ^ seed;
    if (slots == nullptr || seeded == 0) return nullptr;
    char* const slot = slots + (HashNumber(seeded) & slot_mask) * (8 + TotalBytes(value_bytes));
    return Load<std::uint64_t>(slot) == seeded ? slot + 8 : nullptr;
  }
};

}  // namespace spillway::detail
