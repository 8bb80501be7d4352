// --order and --top are one more job over the finished groups.
#include "groups.h"

namespace spillway::jobs {

Groups RankedGroups(const AggPlan& plan, const Groups& groups, Ranking ranking) {
  auto rank = [shortlist = Shortlist(plan, ranking)](const KeyAndValue& group,
                                                     Emitter<RankKey, KeyAndValue>& emit) mutable {
    if (const auto key = shortlist.Admit(group.first, group.second)) emit(*key, group);
  };
  const auto keep_best = [ranking](const RankKey&, auto& ranked, BytesEmitter& emit) {
    std::uint64_t left = ranking.top.value_or(UINT64_MAX);
    for (const KeyAndValue group : ranked) {
      emit(group.first, group.second);
      if (--left == 0) break;
    }
  };
  const bool has_top = ranking.top.has_value();
  return {Map<RankKey, KeyAndValue>(std::move(rank))
              .GroupBy([=](const RankKey& key) { return has_top ? key.first : key.second; })
              .template Reduce<std::string_view, std::string_view>(keep_best),
          groups.output};
}

}  // namespace spillway::jobs
