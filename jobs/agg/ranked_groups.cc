// --order and --top are one more job over the finished groups.
#include <functional>
#include <map>
#include <queue>

#include "groups.h"

namespace spillway::jobs {
namespace {

// The value of --per, and the rank within it.
using RankKey = std::pair<std::string_view, std::string_view>;

class RankMapper {
 public:
  RankMapper(const AggPlan& plan, Ranking ranking) : plan_(plan), ranking_(ranking) {}
  RankMapper(const RankMapper& other) : RankMapper(other.plan_, other.ranking_) {}
  RankMapper(RankMapper&&) = default;

  void operator()(const KeyAndValue& group, Emitter<RankKey, KeyAndValue>& emit) {
    bytes_.Truncate(0);
    if (ranking_.per) plan_.key().CopyField(group.first, *ranking_.per, false, bytes_);
    const std::size_t per_bytes = bytes_.size();
    plan_.AppendRank(ranking_.column, ranking_.descending, group.first, group.second, bytes_);
    const RankKey key(bytes_.view().substr(0, per_bytes), bytes_.view().substr(per_bytes));
    if (!ranking_.top || IsAmongBestSoFar(key)) emit(key, group);
  }

 private:
  // A task sees one small piece of the groups, which bounds this memory.
  bool IsAmongBestSoFar(RankKey key) {
    auto found = best_.find(key.first);
    if (found == best_.end()) found = best_.try_emplace(std::string(key.first)).first;
    std::priority_queue<std::string>& best = found->second;
    if (best.size() == *ranking_.top) {
      if (key.second >= best.top()) return false;
      best.pop();
    }
    best.emplace(key.second);
    return true;
  }

  const AggPlan& plan_;
  Ranking ranking_;
  ByteBuffer bytes_;
  std::map<std::string, std::priority_queue<std::string>, std::less<>> best_;
};

}  // namespace

Groups RankedGroups(const AggPlan& plan, const Groups& groups, Ranking ranking) {
  const auto keep_best = [ranking](const RankKey&, auto& ranked, BytesEmitter& emit) {
    std::uint64_t left = ranking.top.value_or(UINT64_MAX);
    for (const KeyAndValue group : ranked) {
      emit(group.first, group.second);
      if (--left == 0) break;
    }
  };
  const bool has_top = ranking.top.has_value();
  return {Map<RankKey, KeyAndValue>(RankMapper(plan, ranking))
              .GroupBy([=](const RankKey& key) { return has_top ? key.first : key.second; })
              .template Reduce<std::string_view, std::string_view>(keep_best),
          groups.output};
}

}  // namespace spillway::jobs
