// Counts, sums, means, minima and maxima take one job, and all of its work is in the combiner.
#include "groups.h"

namespace spillway::jobs {

Groups TotalGroups(const AggPlan& plan, RecordReader& reader, std::optional<Ranking> top) {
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
  const auto job = Map<std::string_view, std::string_view>(map).CombineBytes(plan.totals().bytes(),
                                                                             plan.totals().shape());
  // With --per, key order brings the rivals together.
  if (!top || top->per) return {job, BatchesFor(plan, reader)};
  auto rule_out = [shortlist = Shortlist(plan, *top)](std::string_view key, auto& values,
                                                      BytesEmitter& emit) mutable {
    if (shortlist.Admit(key, *values.begin())) emit(key, *values.begin());
  };
  return {job.InAnyOrder().Reduce(std::move(rule_out)), BatchesFor(plan, reader)};
}

}  // namespace spillway::jobs
