// To be read beside CombineTable's integers, which are the same records.
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <benchmark/benchmark.h>
#include <spillway/detail/encoding.h>

#include "dense_table.h"
#include "inputs.h"

namespace spillway::bench {
namespace {

// A table that has seen all of its records once.
struct FilledTable {
  static constexpr detail::FoldLayout kLayout{
      .key_bytes = sizeof(std::int64_t), .value_bytes = sizeof(std::uint64_t), .fold = AddCounts};

  explicit FilledTable(std::int64_t key_count)
      : records("pairs-" + std::to_string(key_count), 32 << 20),
        range{detail::ToOrderedBits(std::int64_t{0}), static_cast<std::uint64_t>(key_count)} {
    AbsorbAll();
  }

  void AbsorbAll() {
    for (const std::string_view batch : batches) table.Absorb(batch, others.data());
  }

  Records records;
  detail::KeyRange range;
  std::vector<std::string_view> batches = records.Batches();
  std::vector<char> others =
      std::vector<char>(detail::FoldLayout::kMaxBatchBytes + detail::kPaddingBytes);
  std::vector<char> memory =
      std::vector<char>(detail::DenseTable::BytesFor(kLayout, range) + detail::kPaddingBytes);
  detail::DenseTable table{kLayout, range, memory.data()};
};

void DenseTableAbsorb(benchmark::State& state) {
  FilledTable filled(state.range(0));
  for ([[maybe_unused]] auto iteration : state) filled.AbsorbAll();
  CountItems(state, filled.records.entries().size());
}
BENCHMARK(DenseTableAbsorb)->Arg(100)->Arg(10'000)->Arg(1'000'000)->Arg(25'000'000);

void DenseTableDrain(benchmark::State& state) {
  const FilledTable filled(state.range(0));
  for ([[maybe_unused]] auto iteration : state) {
    detail::DenseTable view = filled.table;  // A drained table must not be used again.
    view.Drain([](std::string_view packed) { benchmark::DoNotOptimize(packed); });
  }
  CountItems(state, filled.table.size());
}
BENCHMARK(DenseTableDrain)->Arg(1'000'000)->Arg(25'000'000);

}  // namespace
}  // namespace spillway::bench
