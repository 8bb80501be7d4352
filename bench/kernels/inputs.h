// The generators' output, in the forms that the kernels take.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <benchmark/benchmark.h>
#include <spillway/detail/record.h>

#include "sort_entry.h"

namespace spillway::bench {

// Packed records of about `bytes` of a generator's output, each with an 8-byte count of one as
// its value. A key is a word of zipf-words, the encoded key of a pair, or else a line.
class Records {
 public:
  Records(std::string_view kind, std::size_t bytes);

  std::string_view packed() const;
  // The same bytes, in pieces that a table can absorb.
  std::vector<std::string_view> Batches() const;
  // One for each record, in input order.
  const std::vector<detail::SortEntry>& entries() const { return entries_; }

 private:
  void Add(std::string_view key);

  std::string buffer_;
  std::vector<detail::SortEntry> entries_;
};

// The combiner for such records.
void AddCounts(const void* job, std::span<const detail::Fold> folds);

// Reports a rate, given the work of one iteration.
inline void CountItems(benchmark::State& state, std::size_t items) {
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(items));
}

inline void CountBytes(benchmark::State& state, std::size_t bytes) {
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(bytes));
}

}  // namespace spillway::bench
