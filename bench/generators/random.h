#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>

namespace spillway::bench {

// SplitMix64. The standard distributions differ between libraries, so they are not used. For the
// same reason, no expression in this folder draws twice in an unspecified order.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  uint64_t Below(uint64_t limit) { return Next() % limit; }

  template <class Choices>
  auto Pick(const Choices& choices) {
    return choices[Below(std::size(choices))];
  }

 private:
  uint64_t state_;
};

// Draws from [0, count), giving i a probability proportional to 1 / (i + 1).
class Zipf {
 public:
  Zipf(uint32_t count, uint64_t seed)
      : count_(count), octave_count_(static_cast<uint64_t>(std::bit_width(count))), random_(seed) {}

  uint32_t Next() {
    while (ready_count_ == 0) Refill();
    return ready_[--ready_count_];
  }

 private:
  // Picks an octave [low, 2 * low) and a rank in it uniformly, then keeps the rank with
  // probability low / rank. Working in batches avoids a branch that cannot be predicted.
  void Refill() {
    for (size_t attempt = 0; attempt < ready_.size(); ++attempt) {
      const uint64_t bits = random_.Next();
      const uint64_t low = uint64_t{1} << (((bits >> 32) * octave_count_) >> 32);
      const uint64_t rank = low + (bits & (low - 1));
      const bool kept = (random_.Next() >> 32) * rank < (low << 32);
      ready_[ready_count_] = static_cast<uint32_t>(rank - 1);
      ready_count_ += static_cast<size_t>(kept & (rank <= count_));
    }
  }

  uint64_t count_;
  uint64_t octave_count_;
  Random random_;
  std::array<uint32_t, 256> ready_{};
  size_t ready_count_ = 0;
};

// Invertible, so distinct numbers give distinct identifiers, in no order.
inline uint32_t Scramble(uint32_t number) {
  const uint32_t bits = (number + 1) * 0x9e3779b1U;
  return (bits ^ (bits >> 15)) * 0x85ebca6bU;
}

}  // namespace spillway::bench
