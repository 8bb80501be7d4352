// Counts, sums, means, minima and maxima take one job, and all of its work is in the combiner.
#include "groups.h"

namespace spillway::jobs {

Groups TotalGroups(const AggPlan& plan, RecordReader& reader) {
  const auto map = [&plan](const Rows& rows, BytesEmitter& emit) {
    const Totals& totals = plan.totals();
    if (rows.size() == 0) return emit("", totals.empty());
    thread_local ByteBuffer values;
    const std::size_t bytes = totals.bytes();
    char* value = values.Reserve(rows.size() * bytes);
    totals.Write(rows, value, bytes);
    for (const std::string_view key : plan.key().OfAll(rows)) {
      emit.Padded(key, {std::exchange(value, value + bytes), bytes});
    }
  };
  return {Map<std::string_view, std::string_view>(map).CombineBytes(plan.totals().bytes(),
                                                                    plan.totals().shape()),
          BatchesFor(plan, reader)};
}

}  // namespace spillway::jobs
