#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <benchmark/benchmark.h>

#include "combine_table.h"
#include "generators.h"
#include "inputs.h"

namespace spillway::bench {
namespace {

std::size_t CountDistinctKeys(const Records& records) {
  std::unordered_set<std::string_view> keys;
  for (const auto& entry : records.entries()) keys.insert(entry.Key(records.packed().data()));
  return keys.size();
}

// The steady state: the table holds the vocabulary and is at most half full.
void CombineTable(benchmark::State& state, std::string_view kind, std::size_t key_bytes) {
  constexpr std::size_t kBatchBytes = detail::FoldLayout::kMaxBatchBytes;
  const Records records(kind, 32 << 20);
  const std::vector<std::string_view> batches = records.Batches();

  detail::CombineTable table(
      {.key_bytes = key_bytes, .value_bytes = sizeof(std::uint64_t), .fold = AddCounts},
      kDefaultSeed);
  const std::size_t slot_count =
      std::bit_ceil(2 * CountDistinctKeys(records) + table.MaxRecordsIn(kBatchBytes));
  std::vector<char> slots(slot_count * table.slot_bytes() + detail::kPaddingBytes);
  std::vector<char> key_space(records.packed().size() + kBatchBytes + detail::kPaddingBytes);
  table.MoveTo(slots.data(), slot_count);
  detail::LongKeyTable& long_keys = table.long_keys();
  std::vector<char> long_key_slots(slot_count * detail::LongKeyTable::slot_bytes() +
                                   detail::kPaddingBytes);
  long_keys.MoveTo(long_key_slots.data(), slot_count);
  long_keys.AddKeySpace({key_space.data(), key_space.size() - detail::kPaddingBytes});

  const auto absorb_all = [&] {
    for (const std::string_view batch : batches) table.Absorb(batch);
  };
  absorb_all();
  for ([[maybe_unused]] auto iteration : state) absorb_all();
  state.counters["keys"] = static_cast<double>(table.total_size());
  CountItems(state, records.entries().size());
}
BENCHMARK_CAPTURE(CombineTable, words, "zipf-words", detail::kVariableBytes);
BENCHMARK_CAPTURE(CombineTable, integers_100, "pairs-100", sizeof(std::int64_t));
BENCHMARK_CAPTURE(CombineTable, integers_10000, "pairs-10000", sizeof(std::int64_t));
BENCHMARK_CAPTURE(CombineTable, integers_1000000, "pairs-1000000", sizeof(std::int64_t));

}  // namespace
}  // namespace spillway::bench
