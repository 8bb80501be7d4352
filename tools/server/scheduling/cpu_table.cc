#include "cpu_table.h"

#include <algorithm>

namespace spillway::server {

CpuTable::CpuTable(const history::CpuSet& usable) {
  for (std::size_t cpu = 0; cpu < usable.size(); ++cpu) {
    if (usable[cpu]) cpus_.push_back(cpu);
  }
}

std::map<std::int64_t, history::CpuSet> CpuTable::Assign(std::size_t cores,
                                                         std::span<const Claim> claims,
                                                         std::span<const Verdict> verdicts) {
  struct Due {
    std::size_t queue;
    std::int64_t cores;
  };
  std::map<std::int64_t, Due> due;
  for (std::size_t job = 0; job < claims.size(); ++job) {
    if (claims[job].is_running || verdicts[job].cores != 0) {
      due[claims[job].id] = {claims[job].queue, verdicts[job].cores};
    }
  }
  holders_.resize(cores);
  for (std::int64_t& holder : holders_) {
    const auto found = due.find(holder);
    if (found != due.end() && found->second.cores > 0) {
      --found->second.cores;
    } else {
      holder = 0;
    }
  }
  auto free = holders_.begin();
  for (auto& [id, left] : due) {
    for (; left.cores > 0; --left.cores) *(free = std::find(free, holders_.end(), 0)) = id;
  }

  std::map<std::int64_t, history::CpuSet> sets;
  std::map<std::size_t, history::CpuSet> queues_sets;
  history::CpuSet all;
  for (std::size_t core = 0; core < cores; ++core) {
    const std::size_t cpu = cpus_[core % cpus_.size()];
    all.set(cpu);
    if (holders_[core] == 0) continue;
    sets[holders_[core]].set(cpu);
    queues_sets[due[holders_[core]].queue].set(cpu);
  }
  for (const auto& [id, left] : due) {
    sets.try_emplace(id, queues_sets.try_emplace(left.queue, all).first->second);
  }
  return sets;
}

}  // namespace spillway::server
