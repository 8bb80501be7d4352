#include "examples.h"

#include <array>

#include "jobs.h"

namespace spillway::jobs {

std::span<const BundledJob> Examples() {
  static constexpr auto kExamples = std::to_array<BundledJob>({
      {"flow", "Total each phone's traffic", FlowMain},
      {"flow-sort", "Order those totals, largest first", FlowSortMain},
      {"flow-regions", "Total each phone's traffic, with a part for each region", FlowRegionsMain},
      {"clean-log", "Keep the log lines that have more than 11 fields", CleanLogMain},
      {"reduce-join", "Join orders to products in the reducer", ReduceJoinMain},
      {"map-join", "Join orders to products held in memory", MapJoinMain},
      {"secondary-sort", "List each order's items by falling price", SecondarySortMain},
      {"teragen", "Write the rows of the TeraSort benchmark", TeraGenMain},
      {"terasort", "Sort those rows", TeraSortMain},
      {"teravalidate", "Check their order and print their checksum", TeraValidateMain},
  });
  return kExamples;
}

}  // namespace spillway::jobs
