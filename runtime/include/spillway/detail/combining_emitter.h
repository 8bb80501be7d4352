// The typed side of a combiner of two values.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <spillway/detail/encoding.h>
#include <spillway/detail/engine.h>
#include <spillway/detail/total_finder.h>
#include <spillway/emitter.h>

namespace spillway::detail {

template <class Combiner, class V>
[[gnu::always_inline]] inline void AddTo(V& total, const V& more, const Combiner& combiner) {
  if constexpr (std::is_void_v<decltype(combiner(total, more))>) {
    combiner(total, more);
  } else {
    total = static_cast<V>(combiner(total, more));
  }
}

// For values of a fixed size.
template <class Combiner, class V>
[[gnu::always_inline]] inline void AddToEncoded(char* encoded, const V& more,
                                                const Combiner& combiner) {
  DecodedValue<V> total({encoded, FixedBytes<V>()});
  AddTo(*total, more, combiner);
  Encode<kValueForm>(encoded, *total);
}

// The emitter of a job with number keys. A value whose key has a place in the combine table is
// folded on the spot, which takes a fifth of the time of packing it into a batch.
template <class K, class V, class Combiner>
class CombiningEmitter : public Emitter<K, V> {
 public:
  CombiningEmitter(Task& task, const Combiner& combiner)
      : Emitter<K, V>(task), task_(task), combiner_(combiner) {
    finder_ = task.total_finder();
  }

  [[gnu::always_inline]] void operator()(const K& key, const V& value) {
    std::array<char, sizeof(std::uint64_t)> bytes{};
    Encode<kKeyForm>(bytes.data(), key);
    const std::uint64_t number = LoadNumberKey(bytes.data(), FixedBytes<K>());
    const std::uint64_t index = number - finder_.first_key;
    if (index < finder_.near_keys) [[likely]] {
      AddDense(index, value);
    } else if (index < finder_.far_keys) {
      AddDenseSoon(index, value);
    } else if (char* const total = finder_.FindHashed(number, kValueBytes)) {
      Fold(total, value);
    } else {
      return Emitter<K, V>::operator()(key, value);
    }
    ++this->folded_records_;
  }

  void operator()(const K& key)
    requires std::same_as<V, Nothing>
  {
    (*this)(key, Nothing());
  }

 private:
  using Emitter<K, V>::finder_;

  static constexpr std::size_t kValueBytes = FixedBytes<V>();

  [[gnu::always_inline]] void Fold(char* total, const V& value) const {
    try {
      AddToEncoded(total, value, combiner_);
    } catch (...) {
      task_.FailInCombiner();
      std::unreachable();
    }
  }

  [[gnu::always_inline]] void AddDense(std::uint64_t index, const V& value) const {
    char* const total = finder_.totals + index * TotalBytes(kValueBytes);
    // Most totals show by themselves that they are present, which saves a miss in the cache.
    if (kValueBytes != 0 && Load<std::uint64_t>(total) != 0) [[likely]] {
      Fold(total, value);
    } else if (finder_.Insert(index)) {
      Encode<kValueForm>(total, value);
    } else {
      Fold(total, value);
    }
  }

  [[gnu::always_inline]] void AddDenseSoon(std::uint64_t index, const V& value) const {
    Prefetch(finder_.totals + index * TotalBytes(kValueBytes));
    const std::size_t turn = this->folded_records_ % TotalFinder::kWaitingFolds;
    char* const place = finder_.waiting + turn * TotalFinder::WaitingBytes(kValueBytes);
    if (const auto due = Load<std::uint64_t>(place); due != TotalFinder::kNoIndex) [[likely]] {
      AddDense(due, *DecodedValue<V>({place + sizeof due, kValueBytes}));
    }
    Encode<kValueForm>(Store(place, index), value);
  }

  Task& task_;
  const Combiner& combiner_;
};

}  // namespace spillway::detail
