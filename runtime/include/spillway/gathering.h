// Lets a combiner keep a list of numbers for each key, beside its total.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include <spillway/detail/bytes.h>

namespace spillway {

// Follows each value that the mapper emits.
struct [[gnu::packed]] GatheredNumber {
  std::uint32_t count = 0;  // One, or zero for no number.
  std::int64_t number = 0;

  // Field by field. A copy of the whole would pass through the stack, and stall there.
  static GatheredNumber At(const char* from) {
    return {detail::Load<std::uint32_t>(from), detail::Load<std::int64_t>(from + sizeof count)};
  }
  void Write(char* to) const { detail::Store(detail::Store(to, count), number); }
};

// A key as it leaves a worker's combine table. A key may leave many times, so the job's result must
// not depend on how its numbers are divided, or on their order.
struct Gathered {
  std::string_view key;
  std::string_view value;
  std::span<std::int64_t> numbers;  // They may be altered.
  std::size_t all_numbers;          // How many leave the table together, under all keys.
  std::uint64_t earlier_numbers;    // How many have left it at earlier times.
};

// Takes the records that go on to be sorted. Their values have the combiner's size.
using EmitGathered = std::function<void(std::string_view key, std::string_view value)>;

// Called for each key that has numbers, by any threads at once. The others go on as they are.
using Gathering = std::function<void(const Gathered&, const EmitGathered&)>;

}  // namespace spillway
