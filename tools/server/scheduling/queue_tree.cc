#include "queue_tree.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "records/record_flags.h"

namespace spillway::server {
namespace {

std::vector<std::string> LeafNames(const QueueTree& tree) {
  std::vector<std::string> names;
  for (const Queue& queue : tree.queues) {
    if (queue.children.empty()) names.push_back(queue.name);
  }
  return names;
}

[[noreturn]] void ThrowWithLeaves(const QueueTree& tree, std::string_view problem) {
  jobs::ThrowUsage(fmt::format("{}; jobs can go to {}", problem, fmt::join(LeafNames(tree), ", ")));
}

}  // namespace

std::size_t QueueTree::Add(std::size_t parent, Queue queue) {
  queue.parent = parent;
  queues[parent].children.push_back(queues.size());
  queues.push_back(std::move(queue));
  return queues.size() - 1;
}

std::optional<std::size_t> QueueTree::Find(std::string_view name) const {
  if (name.starts_with("root.")) name.remove_prefix(5);
  std::vector<std::size_t> by_last_word;
  for (std::size_t queue = 0; queue < queues.size(); ++queue) {
    const std::string_view whole = queues[queue].name;
    if (whole == name) return queue;
    if (whole.substr(whole.rfind('.') + 1) == name) by_last_word.push_back(queue);
  }
  return by_last_word.size() == 1 ? std::optional(by_last_word.front()) : std::nullopt;
}

std::vector<std::size_t> QueueTree::PathOf(std::size_t queue) const {
  std::vector<std::size_t> path = {queue};
  while (path.back() != 0) path.push_back(queues[path.back()].parent);
  return path;
}

Resources QueueTree::CeilingOf(std::size_t queue) const {
  Resources ceiling = {queues[queue].max_cores_per_user, kUnlimited};
  for (const std::size_t above : PathOf(queue)) {
    ceiling.cores = std::min(ceiling.cores, queues[above].max.cores);
    ceiling.memory_bytes = std::min(ceiling.memory_bytes, queues[above].max.memory_bytes);
  }
  return ceiling;
}

bool QueueTree::MaySubmit(const Caller& caller, std::size_t queue) const {
  bool is_open = true;
  for (const std::size_t above : PathOf(queue)) {
    const std::optional<Acl>& acl = queues[above].submitters;
    if (acl && acl->Admits(caller)) return true;
    is_open &= !acl;
  }
  return is_open || MayAdminister(caller, queue);
}

bool QueueTree::MayAdminister(const Caller& caller, std::size_t queue) const {
  return caller.is_operator || std::ranges::any_of(PathOf(queue), [&](std::size_t above) {
           return queues[above].admins.Admits(caller);
         });
}

std::size_t QueueNamed(const QueueTree& tree, std::string_view name) {
  const std::optional<std::size_t> queue = tree.Find(name);
  if (!queue) ThrowWithLeaves(tree, fmt::format("there is no queue \"{}\"", name));
  return *queue;
}

std::size_t LeafNamed(const QueueTree& tree, std::string_view name) {
  const std::size_t queue = QueueNamed(tree, name);
  if (tree.queues[queue].children.empty()) return queue;
  ThrowWithLeaves(tree, fmt::format("queue {} has queues below it, so it takes no jobs", name));
}

std::size_t UsualLeaf(const QueueTree& tree, std::string_view user) {
  for (const std::string_view name : {user, std::string_view("default")}) {
    const std::optional<std::size_t> queue = tree.Find(name);
    if (queue && tree.queues[*queue].children.empty()) return *queue;
  }
  if (LeafNames(tree).size() > 1) ThrowWithLeaves(tree, "name a queue, as none is called default");
  return tree.queues.size() - 1;
}

}  // namespace spillway::server
