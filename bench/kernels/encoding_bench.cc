#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <benchmark/benchmark.h>
#include <spillway/detail/encoding.h>
#include <spillway/scan.h>
#include <spillway/types.h>

#include "generators.h"
#include "inputs.h"

namespace spillway::bench {
namespace {

// Each makes one shape of key from a word and its position.
std::int64_t IntegerKey(std::string_view /*word*/, std::int64_t position) { return position; }

std::string_view WordKey(std::string_view word, std::int64_t /*position*/) { return word; }

std::pair<std::string_view, Descending<double>> CompoundKey(std::string_view word,
                                                            std::int64_t position) {
  return {word, position};
}

// Keys, and their encodings end to end.
template <class Key>
struct Sample {
  explicit Sample(Key (*make)(std::string_view, std::int64_t)) {
    std::size_t size = 0;
    for (const std::string_view word : Words(text)) {
      keys.push_back(make(word, word.data() - text.data()));
      size += sizes.emplace_back(detail::EncodedBytes<detail::kKeyForm>(keys.back()));
    }
    bytes.resize(size);
    Encode();
  }

  void Encode() {
    char* to = bytes.data();
    for (const Key& key : keys) to = detail::Encode<detail::kKeyForm>(to, key);
    benchmark::DoNotOptimize(to);
  }

  void Decode() const {
    const char* from = bytes.data();
    for (const std::size_t size : sizes) {
      detail::DecodedKey<Key> key({from, size});
      benchmark::DoNotOptimize(*key);
      from += size;
    }
  }

  std::string text = Generate("zipf-words", 256 << 10);
  std::vector<Key> keys;
  std::vector<std::size_t> sizes;
  std::string bytes;
};

template <auto kMakeKey>
void EncodeKeys(benchmark::State& state) {
  Sample sample(kMakeKey);
  for ([[maybe_unused]] auto iteration : state) sample.Encode();
  CountItems(state, sample.keys.size());
}
BENCHMARK(EncodeKeys<IntegerKey>);
BENCHMARK(EncodeKeys<WordKey>);
BENCHMARK(EncodeKeys<CompoundKey>);

template <auto kMakeKey>
void DecodeKeys(benchmark::State& state) {
  const Sample sample(kMakeKey);
  for ([[maybe_unused]] auto iteration : state) sample.Decode();
  CountItems(state, sample.keys.size());
}
BENCHMARK(DecodeKeys<IntegerKey>);
BENCHMARK(DecodeKeys<WordKey>);
BENCHMARK(DecodeKeys<CompoundKey>);

}  // namespace
}  // namespace spillway::bench
