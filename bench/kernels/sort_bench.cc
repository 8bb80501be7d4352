#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include <benchmark/benchmark.h>

#include "inputs.h"
#include "quicksort.h"
#include "radix_sort.h"

namespace spillway::bench {
namespace {

using Entries = std::span<detail::SortEntry>;

// Times sort(entries, scratch, records) on as many MiB of input as the argument says.
template <class Sort>
void MeasureSort(benchmark::State& state, std::string_view kind, const Sort& sort) {
  const Records records(kind, static_cast<std::size_t>(state.range(0)) << 20);
  std::vector<detail::SortEntry> entries;
  std::vector<detail::SortEntry> scratch(records.entries().size());
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    entries = records.entries();
    state.ResumeTiming();
    sort(entries, scratch, records.packed().data());
    benchmark::DoNotOptimize(entries.data());
  }
  CountItems(state, entries.size());
}

void RegionSizes(benchmark::internal::Benchmark* family) {
  family->ArgName("MiB")->Arg(1)->Arg(16)->Unit(benchmark::kMillisecond);
}

void RadixSort(benchmark::State& state, std::string_view kind) {
  MeasureSort(state, kind, detail::RadixSort);
}
BENCHMARK_CAPTURE(RadixSort, random_lines, "random-lines")->Apply(RegionSizes);
BENCHMARK_CAPTURE(RadixSort, log_lines, "access-log")->Apply(RegionSizes);
BENCHMARK_CAPTURE(RadixSort, integers, "pairs-1000000000")->Apply(RegionSizes);
BENCHMARK_CAPTURE(RadixSort, digits, "keys-numbers")->Apply(RegionSizes);
BENCHMARK_CAPTURE(RadixSort, words, "zipf-words")->Apply(RegionSizes);

void Quicksort(benchmark::State& state, std::string_view kind) {
  MeasureSort(state, kind, [](Entries entries, Entries /*scratch*/, const char* records) {
    detail::Quicksort(entries, [=](const detail::SortEntry& a, const detail::SortEntry& b) {
      return a.Key(records) < b.Key(records);
    });
  });
}
BENCHMARK_CAPTURE(Quicksort, random_lines, "random-lines")->Apply(RegionSizes);
BENCHMARK_CAPTURE(Quicksort, log_lines, "access-log")->Apply(RegionSizes);

}  // namespace
}  // namespace spillway::bench
