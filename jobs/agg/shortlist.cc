#include "shortlist.h"

namespace spillway::jobs {
namespace {

// Forgetting a rank, or its end, only lets more groups through.
constexpr std::size_t kRankStartBytes = 64;
constexpr std::size_t kMaxHeldBytes = 2 << 20;

}  // namespace

std::optional<RankKey> Shortlist::Admit(std::string_view key, std::string_view value) {
  bytes_.Truncate(0);
  if (ranking_.per) plan_.key().CopyField(key, *ranking_.per, false, bytes_);
  const std::size_t per_bytes = bytes_.size();
  plan_.AppendRank(ranking_.column, ranking_.descending, key, value, bytes_);
  if (ranking_.top) bytes_.Append(key);
  const RankKey rank(bytes_.view().substr(0, per_bytes), bytes_.view().substr(per_bytes));
  return !ranking_.top || IsAmongBestSoFar(rank) ? std::optional(rank) : std::nullopt;
}

bool Shortlist::IsAmongBestSoFar(RankKey key) {
  if (held_bytes_ > kMaxHeldBytes) {
    best_.clear();
    held_bytes_ = 0;
  }
  auto found = ranking_.per ? best_.find(key.first) : best_.begin();
  if (found == best_.end()) {
    found = best_.try_emplace(std::string(key.first)).first;
    held_bytes_ += sizeof *found + key.first.size();
  }
  std::priority_queue<std::string>& best = found->second;
  const std::string_view start = key.second.substr(0, kRankStartBytes);
  if (best.size() == *ranking_.top) {
    if (start > best.top()) return false;
    best.pop();
  } else {
    held_bytes_ += sizeof(std::string) + start.size();
  }
  best.emplace(start);
  return true;
}

}  // namespace spillway::jobs
