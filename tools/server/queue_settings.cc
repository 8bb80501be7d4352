// The [queue] sections of settings.h.
#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>

#include <spillway/options.h>

#include "ini_keys.h"
#include "pages.h"
#include "printable.h"
#include "settings.h"

namespace spillway::server {
namespace {

using detail::FlagValue;
using history::IniSection;
using jobs::ThrowUsage;

constexpr std::size_t kMaxQueues = 1000;

double NonNegative(const FlagValue& value) { return value.Trimmed() == "0" ? 0 : value.Positive(); }

double Percentage(std::string_view key, const FlagValue& value) {
  std::string_view text = value.Trimmed();
  if (text.ends_with('%')) text.remove_suffix(1);
  const double percent = NonNegative({key, text});
  if (percent > 100) ThrowUsage(fmt::format("{} is at most 100%", key));
  return percent;
}

class QueueReader {
 public:
  QueueReader(const std::filesystem::path& path, QueueTree& tree) : path_(path), tree_(tree) {}

  void Read(const std::vector<IniSection>& sections) {
    for (const IniSection& section : sections) {
      if (section.kind == "queue") history::AtLine(path_, section.line, [&] { Declare(section); });
    }
    if (tree_.queues.size() == 1) tree_.Add(0, {.name = "default"});
    given_.resize(tree_.queues.size());
    for (std::size_t queue = 0; queue < given_.size(); ++queue) ReadKeys(queue);
    tree_.queues.front().guaranteed_cores = static_cast<double>(tree_.machine().cores);
    for (std::size_t queue = 0; queue < given_.size(); ++queue) {
      history::AtLine(path_, LineOf(queue), [&] { Complete(queue); });
    }
  }

 private:
  struct Given {
    const IniSection* section = nullptr;
    std::optional<double> capacity, weight, user_limit_factor;
  };

  int LineOf(std::size_t queue) const {
    if (given_[queue].section != nullptr) return given_[queue].section->line;
    const std::vector<std::size_t>& children = tree_.queues[queue].children;
    return children.empty() ? 1 : LineOf(children.front());
  }

  // Makes the queue, and those above it.
  void Declare(const IniSection& section) {
    constexpr std::string_view kLetters =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    const std::string name = section.name.substr(section.name.starts_with("root.") ? 5 : 0);
    const std::string dotted = '.' + name + '.';
    if (name.find_first_not_of(kLetters) != name.npos || dotted.contains("..") ||
        name.starts_with("root.")) {
      ThrowUsage(
          "a queue's name is letters, digits, - and _, with dots between levels, as in [queue "
          "etl.nightly]");
    }
    std::size_t queue = 0;
    for (std::size_t end = 0; end != name.npos && name != "root";) {
      const std::string above = name.substr(0, end = name.find('.', end + 1));
      const auto found = std::ranges::find(tree_.queues, above, &Queue::name);
      queue = found != tree_.queues.end() ? static_cast<std::size_t>(found - tree_.queues.begin())
                                          : tree_.Add(queue, {.name = above});
    }
    if (tree_.queues.size() > kMaxQueues)
      ThrowUsage(fmt::format("there may be at most {} queues", kMaxQueues));
    given_.resize(tree_.queues.size());
    if (std::exchange(given_[queue].section, &section) != nullptr)
      ThrowUsage("queue " + name + " is given twice");
  }

  void ReadKeys(std::size_t number) {
    Queue& queue = tree_.queues[number];
    Given& given = given_[number];
    const Queue& parent = tree_.queues[queue.parent];
    queue.policy = parent.policy;
    queue.max_running_per_user = parent.max_running_per_user;
    queue.user_limit_percent = parent.user_limit_percent;
    queue.preempt_after = parent.preempt_after;
    queue.job_memory_bytes = parent.job_memory_bytes;
    queue.max_jobs = parent.max_jobs;
    given.user_limit_factor = given_[queue.parent].user_limit_factor;
    if (given.section == nullptr) return;

    const Resources whole = tree_.CeilingOf(queue.parent);
    const auto cores = [&](const FlagValue& value, std::int64_t least) {
      if (!value.Trimmed().ends_with('%'))
        return std::int64_t{value.Whole(static_cast<int>(least))};
      return std::max<std::int64_t>(
          std::llround(Percentage("a share", value) / 100 * static_cast<double>(whole.cores)),
          least);
    };
    const auto memory = [&](const FlagValue& value) {
      const double bytes =
          value.Trimmed().ends_with('%')
              ? Percentage("a share", value) / 100 * static_cast<double>(whole.memory_bytes)
              : static_cast<double>(value.Size());
      if (bytes < kMinMemoryBytes)
        ThrowUsage("a queue's memory is a size with a unit, or a percentage, and at least 48M");
      return static_cast<std::int64_t>(bytes);
    };
    const auto cap = [](std::int64_t& most, std::int64_t value) { most = std::min(most, value); };
    ApplyKeys(
        path_, *given.section,
        {{"policy", [&](const FlagValue& value) { queue.policy = value.Choice<Policy>(); }},
         {"weight", [&](const FlagValue& value) { given.weight = NonNegative(value); }},
         {"capacity",
          [&](const FlagValue& value) { given.capacity = Percentage("capacity", value); }},
         {"min-cores", [&](const FlagValue& value) { queue.min.cores = cores(value, 0); }},
         {"max-cores", [&](const FlagValue& value) { cap(queue.max.cores, cores(value, 1)); }},
         {"min-memory", [&](const FlagValue& value) { queue.min.memory_bytes = memory(value); }},
         {"max-memory",
          [&](const FlagValue& value) { cap(queue.max.memory_bytes, memory(value)); }},
         {"job-memory", [&](const FlagValue& value) { queue.job_memory_bytes = memory(value); }},
         {"max-jobs", [&](const FlagValue& value) { queue.max_jobs = value.Whole(1); }},
         {"max-running", [&](const FlagValue& value) { queue.max_running = value.Whole(0); }},
         {"max-running-per-user",
          [&](const FlagValue& value) { queue.max_running_per_user = value.Whole(1); }},
         {"user-limit-percent",
          [&](const FlagValue& value) {
            queue.user_limit_percent = Percentage("user-limit-percent", value);
          }},
         {"user-limit-factor",
          [&](const FlagValue& value) { given.user_limit_factor = value.Positive(); }},
         {"preempt-after",
          [&](const FlagValue& value) {
            queue.preempt_after =
                value.text() == "never" ? kUnlimited : ParseDuration(value.text());
          }},
         {"submit-acl", [&](const FlagValue& value) { queue.submitters = Acl(value.text()); }},
         {"admin-acl", [&](const FlagValue& value) { queue.admins = Acl(value.text()); }}});
  }

  void Complete(std::size_t number) {
    Queue& queue = tree_.queues[number];
    if (queue.min.cores > queue.max.cores || queue.min.memory_bytes > queue.max.memory_bytes) {
      ThrowUsage("queue " + queue.name + " has a minimum above its maximum");
    }
    if (!queue.children.empty()) return ShareOut(queue);
    if (const std::optional<double> factor = given_[number].user_limit_factor) {
      queue.max_cores_per_user =
          std::llround(std::clamp(*factor * queue.guaranteed_cores, 1.0, 1e9));
    }
    if (queue.job_memory_bytes == 0) {
      // Memory is not taken back, so the first job must leave room for others.
      const Resources ceiling = tree_.CeilingOf(number);
      const std::int64_t part =
          tree_.machine().memory_bytes / std::max<std::int64_t>(4, tree_.machine().cores / 4);
      queue.job_memory_bytes =
          std::max<std::int64_t>(std::min(part, ceiling.memory_bytes), kMinMemoryBytes);
    }
  }

  void ShareOut(const Queue& parent) {
    const bool by_capacity = parent.policy == Policy::kCapacity;
    double total = 0;
    for (const std::size_t child : parent.children) {
      const Given& given = given_[child];
      const std::string& name = tree_.queues[child].name;
      if (by_capacity && parent.children.size() > 1 && (!given.capacity || given.weight)) {
        ThrowUsage(
            fmt::format("queue {} needs a capacity, and no weight, as the policy of {} is capacity",
                        name, parent.name));
      }
      if (!by_capacity && given.capacity) {
        ThrowUsage(fmt::format("queue {} has a capacity, so [queue {}] needs policy = capacity",
                               name, parent.name));
      }
      total += tree_.queues[child].weight =
          by_capacity ? given.capacity.value_or(100) : given.weight.value_or(1);
    }
    if (by_capacity && std::abs(total - 100) > 0.11) {
      ThrowUsage(
          fmt::format("the capacities under {} come to {:g}%, not 100%", parent.name, total));
    }
    for (const std::size_t child : parent.children) {
      Queue& queue = tree_.queues[child];
      const double part = total > 0 ? parent.guaranteed_cores * queue.weight / total : 0;
      queue.guaranteed_cores =
          std::clamp(part, static_cast<double>(std::min(queue.min.cores, queue.max.cores)),
                     static_cast<double>(queue.max.cores));
    }
  }

  const std::filesystem::path& path_;
  QueueTree& tree_;
  std::vector<Given> given_;
};

}  // namespace

void AddQueues(const std::filesystem::path& path, const std::vector<IniSection>& sections,
               QueueTree& tree) {
  QueueReader(path, tree).Read(sections);
}

}  // namespace spillway::server
