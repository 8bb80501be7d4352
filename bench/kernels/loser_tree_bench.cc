#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <benchmark/benchmark.h>

#include "inputs.h"
#include "loser_tree.h"
#include "record_order.h"
#include "sort_entry.h"

namespace spillway::bench {
namespace {

// Packs every `step`th record from `first` on, in order of key, and pads the result.
std::string SortedRun(const Records& records, std::size_t first, std::size_t step) {
  std::vector<detail::Record> sorted;
  std::size_t bytes = 0;
  for (std::size_t i = first; i < records.entries().size(); i += step) {
    detail::ReadRecord(&records.packed()[records.entries()[i].offset], sorted.emplace_back());
    bytes += detail::StoredBytes(sorted.back());
  }
  std::ranges::sort(sorted, {}, &detail::Record::key);

  std::string run(bytes + detail::kPaddingBytes, '\0');
  char* to = run.data();
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    if (i > 0)
      sorted[i].set_shared(detail::SharedColumns({}, sorted[i - 1].key(), sorted[i].key()));
    to = detail::WriteRecord(to, sorted[i]);
  }
  return run;
}

void Merge(const std::vector<std::string>& runs, bool has_small_records) {
  std::vector<std::string_view> blocks(runs.begin(), runs.end());
  for (std::string_view& block : blocks) block.remove_suffix(detail::kPaddingBytes);
  std::array<detail::Record, detail::kBatchRecords> batch;
  detail::LoserTree tree({}, 0);
  for (tree.Plant(blocks, has_small_records); !tree.empty();) {
    if (tree.Merge(batch).ends_block) tree.RemoveWinner();
    benchmark::DoNotOptimize(batch.data());
  }
}

void LoserTree(benchmark::State& state, std::string_view kind) {
  const Records records(kind, 16 << 20);
  std::vector<std::string> runs(static_cast<std::size_t>(state.range(0)));
  for (std::size_t i = 0; i < runs.size(); ++i) runs[i] = SortedRun(records, i, runs.size());
  const bool are_small = detail::AreSmall(records.packed().size(), records.entries().size());
  for ([[maybe_unused]] auto iteration : state) Merge(runs, are_small);
  CountItems(state, records.entries().size());
}

void FanIns(benchmark::internal::Benchmark* family) {
  family->ArgName("runs")->Arg(2)->Arg(10)->Arg(64)->Arg(512)->Unit(benchmark::kMillisecond);
}
BENCHMARK_CAPTURE(LoserTree, random_lines, "random-lines")->Apply(FanIns);
BENCHMARK_CAPTURE(LoserTree, log_lines, "access-log")->Apply(FanIns);
BENCHMARK_CAPTURE(LoserTree, digits, "keys-numbers")->Apply(FanIns);
BENCHMARK_CAPTURE(LoserTree, integers, "pairs-1000000000")->Apply(FanIns);

}  // namespace
}  // namespace spillway::bench
