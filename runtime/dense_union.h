#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <vector>

#include "dense_table.h"
#include "memory_budget.h"
#include "pages.h"

namespace spillway::detail {

// The dense tables that workers end with. They tend to hold the same keys, and folding them place
// by place costs a fraction of merging their runs.
class DenseUnion {
 public:
  struct Table {
    Lease lease;
    Pages memory;
    DenseTable entries;
  };

  // Any thread may call this.
  void Add(Table table);

  // The rest need all calls of Add to have ended.

  // Stretches of keys that cover all tables, in order.
  std::vector<KeyRange> Divide(std::size_t workers) const;
  // Passes on a stretch's totals, a piece at a time, and gives back most of their memory. Threads
  // may drain different stretches at once. Returns the number of keys.
  std::uint64_t Drain(KeyRange stretch, const std::function<void(DenseTable&)>& consume) const;
  void Clear() { tables_.clear(); }

 private:
  std::mutex mutex_;
  std::vector<Table> tables_;
};

}  // namespace spillway::detail
