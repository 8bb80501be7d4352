#include "scheduler.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <tuple>

#include <fmt/core.h>

#include "memory_preemption.h"
#include "printable.h"

namespace spillway::server {
namespace {

double Ratio(std::int64_t part, double whole) {
  return whole > 0 ? static_cast<double>(part) / whole : std::numeric_limits<double>::infinity();
}

using Resource = std::int64_t Resources::*;

// Fair and capacity go by cores alone, as memory cannot be taken back.
Resource ResourceThatCounts(Policy policy, const Resources& used, const Resources& machine) {
  const bool memory_dominates =
      Ratio(used.memory_bytes, static_cast<double>(machine.memory_bytes)) >
      Ratio(used.cores, static_cast<double>(machine.cores));
  return policy == Policy::kDrf && memory_dominates ? &Resources::memory_bytes : &Resources::cores;
}

double ShareOf(Policy policy, const Resources& used, const Resources& machine) {
  const Resource resource = ResourceThatCounts(policy, used, machine);
  return Ratio(used.*resource, static_cast<double>(machine.*resource));
}

class Dealer {
 public:
  Dealer(const QueueTree& tree, std::span<const Claim> claims, std::int64_t now)
      : tree_(tree),
        claims_(claims),
        now_(now),
        verdicts_(claims.size()),
        queues_(tree.queues.size()) {
    for (std::size_t job = 0; job < claims.size(); ++job) {
      Line& line = LineOf(job);
      (claims[job].is_running ? line.running : line.waiting).push_back(job);
      if (claims[job].is_running) Admit(job);
    }
    for (QueueState& queue : queues_) {
      for (auto& [user, line] : queue.lines) {
        std::ranges::sort(line.waiting, std::greater(),
                          [&](std::size_t job) { return Seniority(job); });
      }
    }
    owed_ =
        FirstOwedMemory(tree, claims, now, [&](std::size_t job) { return !MeetsJobLimit(job); });
  }

  std::vector<Verdict> Deal() {
    while (const std::optional<std::size_t> job = NextIn(0)) {
      const bool has_started = claims_[*job].is_running || verdicts_[*job].cores != 0;
      has_started ? Give(*job, 1) : TryToStart(*job);
    }
    for (QueueState& queue : queues_) {
      for (const auto& [user, line] : queue.lines) {
        for (const std::size_t job : line.waiting) IsHindered(job);
      }
    }
    if (owed_ && verdicts_[*owed_].obstacle == Obstacle::kMemory) {
      for (const std::size_t job : ChooseVictims(tree_, claims_, verdicts_, *owed_))
        verdicts_[job].gives_way = true;
    }
    return std::move(verdicts_);
  }

 private:
  struct Load {
    Resources used = {};
    std::int64_t jobs = 0;
  };
  // One user's jobs in a leaf.
  struct Line : Load {
    std::vector<std::size_t> running, waiting;  // The next to start is last.
  };
  struct QueueState : Load {
    std::map<uid_t, Line> lines;
    std::int64_t reserved_for = 0;
  };

  Line& LineOf(std::size_t job) { return queues_[claims_[job].queue].lines[claims_[job].user]; }

  std::tuple<std::int64_t, std::int64_t, std::int64_t> Seniority(std::size_t job) const {
    return {-std::int64_t{claims_[job].priority}, claims_[job].submitted, claims_[job].id};
  }

  // Those that run come first until they have what they started with.
  bool IsShort(std::size_t job) const {
    return claims_[job].is_running && verdicts_[job].cores < claims_[job].least_cores;
  }

  std::optional<std::size_t> NextIn(std::size_t number) {
    const Queue& queue = tree_.queues[number];
    if (queues_[number].used.cores >= queue.max.cores) return std::nullopt;
    if (queue.children.empty()) return NextInLeaf(queue, queues_[number]);
    std::optional<std::tuple<Rank, bool, std::int64_t, std::size_t>> best;
    for (const std::size_t child : queue.children) {
      const std::optional<std::size_t> job = NextIn(child);
      if (!job) continue;
      const std::tuple place(
          RankOf(queue.policy, tree_.queues[child], queues_[child].used, tree_.machine()),
          !IsShort(*job), claims_[*job].submitted, *job);
      if (!best || place < *best) best = place;
    }
    return best ? std::optional(std::get<3>(*best)) : std::nullopt;
  }

  std::optional<std::size_t> NextInLeaf(const Queue& queue, const QueueState& state) const {
    const bool shares = queue.policy == Policy::kFair || queue.policy == Policy::kDrf;
    const auto share_of = [&](const Resources& used) {
      return shares ? ShareOf(queue.policy, used, tree_.machine()) : 0;
    };
    const double users_part =
        std::max(queue.user_limit_percent / 100, 1.0 / static_cast<double>(state.lines.size()));
    const double users_cores = std::floor(
        users_part * std::max(queue.guaranteed_cores, static_cast<double>(state.used.cores + 1)));

    using Place = std::tuple<double, bool, bool, double, decltype(Seniority(0)), std::size_t>;
    std::optional<Place> best;
    for (const auto& entry : state.lines) {
      const Line& line = entry.second;
      if (line.used.cores >= queue.max_cores_per_user) continue;
      // Past this limit a user gets only what no other wants.
      const bool is_past_limit = static_cast<double>(line.used.cores) >= std::max(users_cores, 1.0);
      const auto consider = [&](std::size_t job, const Resources& used) {
        const Place place(share_of(line.used), !IsShort(job), is_past_limit, share_of(used),
                          Seniority(job), job);
        if (!best || place < *best) best = place;
      };
      for (const std::size_t job : line.running) {
        const std::int64_t cores = verdicts_[job].cores;
        if (cores < claims_[job].most_cores) consider(job, {cores, claims_[job].memory_bytes});
      }
      if (!line.waiting.empty()) consider(line.waiting.back(), {});
    }
    return best ? std::optional(std::get<5>(*best)) : std::nullopt;
  }

  void TryToStart(std::size_t job) {
    Line& line = LineOf(job);
    if (!IsHindered(job)) {
      line.waiting.pop_back();
      line.running.push_back(job);
      Admit(job);
      return Give(job, claims_[job].least_cores);
    }
    // It has had its turn, and so have those behind it. From now on, nothing may pass one that has
    // waited long, so the room that it needs will come free.
    for (; !line.waiting.empty() && IsHindered(line.waiting.back()); line.waiting.pop_back()) {
      const Claim& claim = claims_[line.waiting.back()];
      const Verdict& verdict = verdicts_[line.waiting.back()];
      if (now_ - claim.submitted < tree_.reserve_after) continue;
      if (verdict.obstacle == Obstacle::kMemory || verdict.obstacle == Obstacle::kCores) {
        std::int64_t& reserved_for = queues_[verdict.limiting_queue].reserved_for;
        if (reserved_for == 0) reserved_for = claim.id;
      }
    }
  }

  // These two put the obstacle in the verdict.
  bool MeetsJobLimit(std::size_t job) {
    const std::size_t leaf = claims_[job].queue;
    if (LineOf(job).jobs >= tree_.queues[leaf].max_running_per_user) {
      return Hinder(job, Obstacle::kUsersRunningJobs, leaf);
    }
    return Meets(job, Obstacle::kRunningJobs, [](const Queue& queue, const QueueState& state) {
      return state.jobs >= queue.max_running;
    });
  }

  bool IsHindered(std::size_t job) {
    const Claim& claim = claims_[job];
    if (MeetsJobLimit(job)) return true;
    if (LineOf(job).used.cores + claim.least_cores > tree_.queues[claim.queue].max_cores_per_user) {
      return Hinder(job, Obstacle::kUsersCores, claim.queue);
    }
    const std::int64_t left_bytes =
        tree_.machine().memory_bytes - queues_[0].used.memory_bytes - claim.memory_bytes;
    if (LineOf(job).jobs != 0 && left_bytes >= 0 && left_bytes < claim.spared_bytes)
      return Hinder(job, Obstacle::kSparedMemory, 0);
    // Or it would take back what it has just given up.
    if (claim.has_given_way && owed_ && claims_[*owed_].submitted < claim.submitted) {
      verdicts_[job].reserved_for = claims_[*owed_].id;
      return Hinder(job, Obstacle::kReserved, 0);
    }
    return Meets(job, Obstacle::kMemory,
                 [&](const Queue& queue, const QueueState& state) {
                   return state.used.memory_bytes + claim.memory_bytes > queue.max.memory_bytes;
                 }) ||
           Meets(job, Obstacle::kReserved,
                 [&](const Queue&, const QueueState& state) {
                   return job != owed_ && (verdicts_[job].reserved_for = state.reserved_for) != 0;
                 }) ||
           Meets(job, Obstacle::kCores, [&](const Queue& queue, const QueueState& state) {
             return state.used.cores + claim.least_cores > queue.max.cores;
           });
  }

  template <class IsLimit>
  bool Meets(std::size_t job, Obstacle obstacle, IsLimit is_limit) {
    for (std::size_t number = claims_[job].queue;; number = tree_.queues[number].parent) {
      if (is_limit(tree_.queues[number], queues_[number])) return Hinder(job, obstacle, number);
      if (number == 0) return false;
    }
  }

  bool Hinder(std::size_t job, Obstacle obstacle, std::size_t queue) {
    verdicts_[job].obstacle = obstacle;
    verdicts_[job].limiting_queue = queue;
    return true;
  }

  void Admit(std::size_t job) { AddLoad(job, {{0, claims_[job].memory_bytes}, 1}); }

  void Give(std::size_t job, std::int64_t cores) {
    verdicts_[job].cores += cores;
    AddLoad(job, {{cores, 0}, 0});
  }

  void AddLoad(std::size_t job, const Load& more) {
    const auto add = [&](Load& load) {
      load.used.cores += more.used.cores;
      load.used.memory_bytes += more.used.memory_bytes;
      load.jobs += more.jobs;
    };
    add(LineOf(job));
    for (const std::size_t queue : tree_.PathOf(claims_[job].queue)) add(queues_[queue]);
  }

  const QueueTree& tree_;
  std::span<const Claim> claims_;
  std::int64_t now_;
  std::vector<Verdict> verdicts_;
  std::vector<QueueState> queues_;
  std::optional<std::size_t> owed_;
};

}  // namespace

std::vector<Verdict> Schedule(const QueueTree& tree, std::span<const Claim> claims,
                              std::int64_t now) {
  return Dealer(tree, claims, now).Deal();
}

Rank RankOf(Policy policy, const Queue& queue, const Resources& used, const Resources& machine) {
  if (policy == Policy::kFifo) return {};
  const Resource resource = ResourceThatCounts(policy, used, machine);
  if (used.*resource < queue.min.*resource) {
    return {0, Ratio(used.*resource, static_cast<double>(queue.min.*resource))};
  }
  return {1, Ratio(used.*resource, static_cast<double>(machine.*resource) * queue.weight)};
}

std::string Explain(const QueueTree& tree, const Claim& claim, const Verdict& verdict) {
  const Queue& queue = tree.queues[verdict.limiting_queue];
  const std::string owner = verdict.limiting_queue == 0 ? "the machine" : "queue " + queue.name;
  const auto size = [](std::int64_t bytes) {
    return detail::PrintableSize(static_cast<std::uint64_t>(bytes));
  };
  switch (verdict.obstacle) {
    case Obstacle::kNone:
      return "it is about to start";
    case Obstacle::kRunningJobs:
      return fmt::format("{} is at its limit of {} running", owner, queue.max_running);
    case Obstacle::kUsersRunningJobs:
      return fmt::format("its user is at the limit of {} running in {}", queue.max_running_per_user,
                         owner);
    case Obstacle::kUsersCores:
      return fmt::format("its user is at the limit on cores in {}, which is {}", owner,
                         queue.max_cores_per_user);
    case Obstacle::kMemory:
      return fmt::format("it needs {} of memory, and less is free of the {} that {} has",
                         size(claim.memory_bytes), size(queue.max.memory_bytes), owner);
    case Obstacle::kSparedMemory:
      return "the last of the memory is kept for other queues and users, unless a job names its "
             "--memory";
    case Obstacle::kReserved:
      return fmt::format("room is being kept for job {}, which has waited longer",
                         verdict.reserved_for);
    case Obstacle::kCores:
      return fmt::format("it needs {} of the {} cores that {} has, and other jobs come first",
                         claim.least_cores, queue.max.cores, owner);
  }
  return {};
}

}  // namespace spillway::server
