#include "graph_check.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace spillway::workflow {
namespace {

// Where a node lies: on one path of the innermost fork around it, or outside all forks.
struct ForkPath {
  const Node* fork = nullptr;
  std::size_t number = 0;

  bool operator==(const ForkPath&) const = default;
};

class GraphCheck {
 public:
  explicit GraphCheck(Definition& definition)
      : definition_(definition),
        nodes_(definition.nodes),
        targets_(nodes_.size()),
        only_leads_to_kill_(nodes_.size()),
        paths_(nodes_.size()) {}

  void Run() {
    FindTargets();
    Sort();
    FindWhereNodesLead();
    for (const std::string& first : definition_.chains) {
      paths_[definition_.positions.at(first)] = ForkPath();
    }
    for (const std::size_t position : definition_.order) {
      if (paths_[position]) PassPathOn(position);
    }
    RequireJoins();
  }

 private:
  std::string ShortName(const std::string& name) const {
    return name.substr(definition_.prefix.size());
  }
  std::size_t PositionOf(const Node& node) const { return definition_.positions.at(node.name); }

  void FindTargets() {
    for (const Node& node : nodes_) {
      for (const std::string& name : node.Targets()) {
        const auto found = definition_.positions.find(name);
        if (found == definition_.positions.end()) {
          node.place.Refuse("{} leads to {}, but there is no such node", ShortName(node.name),
                            ShortName(name));
        }
        targets_[PositionOf(node)].push_back(found->second);
      }
    }
  }

  // Depth first, without recursion, as a chain may be thousands long.
  void Sort() {
    enum class Mark : std::uint8_t { kNew, kOnTrail, kDone };
    struct Visit {
      std::size_t position;
      std::size_t next_target = 0;
    };
    std::vector<Mark> marks(nodes_.size());
    for (std::size_t root = 0; root < nodes_.size(); ++root) {
      if (marks[root] != Mark::kNew) continue;
      for (std::vector<Visit> trail = {{root}}; !trail.empty();) {
        const std::size_t position = trail.back().position;
        marks[position] = Mark::kOnTrail;
        if (trail.back().next_target == targets_[position].size()) {
          marks[position] = Mark::kDone;
          definition_.order.push_back(position);
          trail.pop_back();
          continue;
        }
        const std::size_t target = targets_[position][trail.back().next_target++];
        if (marks[target] == Mark::kNew) trail.push_back({target});
        if (marks[target] != Mark::kOnTrail) continue;
        std::string cycle;
        for (auto on = std::ranges::find(trail, target, &Visit::position); on != trail.end();
             ++on) {
          cycle += ShortName(nodes_[on->position].name) + " -> ";
        }
        nodes_[position].place.Refuse("there is a cycle: {}{}", cycle,
                                      ShortName(nodes_[target].name));
      }
    }
    std::ranges::reverse(definition_.order);
  }

  void FindWhereNodesLead() {
    for (auto position = definition_.order.rbegin(); position != definition_.order.rend();
         ++position) {
      Node& node = nodes_[*position];
      node.may_reach_end = node.successors.empty() && node.kind != Node::Kind::kKill;
      bool only_kills =
          !node.may_reach_end && node.kind != Node::Kind::kFork && node.kind != Node::Kind::kJoin;
      for (const std::size_t target : targets_[*position]) {
        node.may_reach_end |= nodes_[target].may_reach_end;
        only_kills &= only_leads_to_kill_[target];
      }
      only_leads_to_kill_[*position] = only_kills;
    }
  }

  void PassPathOn(std::size_t position) {
    const Node& node = nodes_[position];
    const bool is_fork = node.kind == Node::Kind::kFork;
    const auto count = static_cast<int>(targets_[position].size());
    for (std::size_t i = 0; i < targets_[position].size(); ++i) {
      Reach(node, nodes_[targets_[position][i]], is_fork ? ForkPath{&node, i} : *paths_[position],
            is_fork ? std::min(node.width * count, kMaxWidth) : node.width);
    }
  }

  void Reach(const Node& from, Node& node, ForkPath path, int width) {
    const std::size_t position = PositionOf(node);
    if (node.kind == Node::Kind::kJoin) {
      Pair(from, node, path);
      width = path.fork->width;
      path = *paths_[PositionOf(*path.fork)];
    }
    if (node.kind == Node::Kind::kEnd && path.fork != nullptr) {
      from.place.Refuse("{} leads to the end from inside the fork {}; lead it to a join",
                        ShortName(from.name), ShortName(path.fork->name));
    }
    // What handles an error may be shared: the first to arrive runs it.
    if (paths_[position].value_or(path) != path && !only_leads_to_kill_[position]) {
      from.place.Refuse("{} leads to {}, which is on another path of a fork, or outside that fork",
                        ShortName(from.name), ShortName(node.name));
    }
    paths_[position] = path;
    node.width = std::max(node.width, width);
  }

  void Pair(const Node& from, Node& join, const ForkPath& path) {
    if (path.fork == nullptr) {
      from.place.Refuse("{} leads to the join {} from outside any fork", ShortName(from.name),
                        ShortName(join.name));
    }
    if (partners_.try_emplace(&join, path.fork).first->second != path.fork ||
        partners_.try_emplace(path.fork, &join).first->second != &join) {
      from.place.Refuse("{} leads from the fork {} to {}, but each fork needs one join of its own",
                        ShortName(from.name), ShortName(path.fork->name), ShortName(join.name));
    }
    join.joined_paths = path.fork->successors.size();
    joined_[path.fork].insert(path.number);
  }

  void RequireJoins() {
    for (const Node& fork : nodes_) {
      if (fork.kind != Node::Kind::kFork || !paths_[PositionOf(fork)]) continue;
      for (std::size_t i = 0; i < fork.successors.size(); ++i) {
        if (joined_[&fork].contains(i)) continue;
        fork.place.Refuse("the path {} of the fork {} never comes to a join",
                          ShortName(fork.successors[i]), ShortName(fork.name));
      }
    }
  }

  Definition& definition_;
  std::vector<Node>& nodes_;
  // These three go by position.
  std::vector<std::vector<std::size_t>> targets_;
  std::vector<bool> only_leads_to_kill_;
  std::vector<std::optional<ForkPath>> paths_;  // Nothing for a node that cannot be reached.
  std::map<const Node*, const Node*> partners_;
  std::map<const Node*, std::set<std::size_t>> joined_;
};

}  // namespace

void CheckGraph(Definition& definition) {
  GraphCheck(definition).Run();
  for (const Node& node : definition.nodes) {
    if (node.sub_workflow) CheckGraph(*node.sub_workflow);
  }
}

}  // namespace spillway::workflow
