#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <benchmark/benchmark.h>

#include "inputs.h"
#include "loser_tree.h"
#include "record_order.h"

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

void Merge(const std::vector<std::string>& runs) {
  std::vector<const char*> heads(runs.size());
  std::ranges::transform(runs, heads.begin(), [](const std::string& run) { return run.data(); });
  for (detail::LoserTree tree({}, heads, 0); !tree.empty();) {
    const std::size_t i = tree.winner();
    detail::Record record;
    const char* const next = ReadRecord(heads[i], record);
    benchmark::DoNotOptimize(record.key_data);
    if (next == runs[i].data() + runs[i].size() - detail::kPaddingBytes) {
      tree.RemoveWinner();
    } else {
      ReadRecord(next, record);
      tree.ReplaceWinner(next, record);
    }
  }
}

void LoserTree(benchmark::State& state, std::string_view kind) {
  const Records records(kind, 16 << 20);
  std::vector<std::string> runs(static_cast<std::size_t>(state.range(0)));
  for (std::size_t i = 0; i < runs.size(); ++i) runs[i] = SortedRun(records, i, runs.size());
  for ([[maybe_unused]] auto iteration : state) Merge(runs);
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
