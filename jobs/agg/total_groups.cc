// Counts, sums, means, minima and maxima take one job, and all of its work is in the combiner.
#include "groups.h"

namespace spillway::jobs {

Groups TotalGroups(const AggPlan& plan, RecordReader& reader) {
  const auto map = [&plan](const Rows& rows, BytesEmitter& emit) {
    const Totals& totals = plan.totals();
    if (rows.size() == 0) return emit("", totals.empty());
    thread_local ByteBuffer values, scratch;
    ByteBuffer& key = scratch;
    const std::size_t bytes = totals.bytes();
    char* value = values.Reserve(rows.size() * bytes);
    totals.Write(rows, value);
    for (std::size_t row = 0; row < rows.size(); ++row, value += bytes) {
      emit(plan.key().Of(rows[row], key), {value, bytes});
    }
  };
  return {Map<std::string_view, std::string_view>(map).CombineBytes(plan.totals().bytes(),
                                                                    plan.totals().shape()),
          BatchesFor(plan, reader)};
}

}  // namespace spillway::jobs
