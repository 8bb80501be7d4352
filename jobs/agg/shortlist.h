#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <queue>
#include <string>
#include <string_view>
#include <utility>

#include "agg_plan.h"

namespace spillway::jobs {

struct Ranking {
  std::size_t column = 0;
  bool descending = false;
  // Keep only so many, for each value of the key's field `per`.
  std::optional<std::uint64_t> top = {};
  std::optional<std::size_t> per = {};
};

// The value of --per, and the rank within it.
using RankKey = std::pair<std::string_view, std::string_view>;

// Ranks the groups that one task sees, and rules out most of those that cannot be among the top.
class Shortlist {
 public:
  Shortlist(const AggPlan& plan, Ranking ranking) : plan_(plan), ranking_(ranking) {}
  Shortlist(const Shortlist& other) : Shortlist(other.plan_, other.ranking_) {}
  Shortlist(Shortlist&&) = default;

  // The rank lasts until the next call. Nothing if enough earlier groups were better.
  std::optional<RankKey> Admit(std::string_view key, std::string_view value);

 private:
  bool IsAmongBestSoFar(RankKey key);

  const AggPlan& plan_;
  Ranking ranking_;
  ByteBuffer bytes_;
  // The starts of the best ranks for each value of --per.
  std::map<std::string, std::priority_queue<std::string>, std::less<>> best_;
  std::size_t held_bytes_ = 0;
};

}  // namespace spillway::jobs
