#include "findings.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "partition_skew.h"
#include "program/counter_lookup.h"
#include "program/page/figures.h"

namespace spillway::detail {
namespace {

using page::Count;
using page::CountOf;
using page::Duration;
using page::Percent;

// Below this, starting threads and touching memory hide the job's own work.
constexpr double kShortestTellingSeconds = 0.05;
constexpr double kNotableShare = 0.1;
constexpr double kFullyBusyShare = 0.75;

std::string_view Gerund(Activity activity) {
  constexpr std::array<std::string_view, kAllActivities.size()> kGerunds = {
      "reading",  "mapping", "sorting",    "spilling", "merging",
      "reducing", "writing", "committing", "waiting"};
  return kGerunds[static_cast<std::size_t>(activity)];
}

class Finder {
 public:
  Finder(const FinishedJob& job, const TimeUse& use) : job_(job), stats_(job.stats), use_(use) {}

  std::vector<Finding> Find() {
    if (use_.elapsed_seconds < kShortestTellingSeconds) {
      Add(kFirst, "The job was too short to say.",
          fmt::format("It took {}; try a larger input.", Duration(use_.elapsed_seconds)));
    } else {
      SumUp();
      if (use_.threads > 1) FindUnusedThreads();
      FindSlowCommit();
      FindStall();
      FindSpills();
      FindMergePasses();
      for (std::size_t index = 0; index < stats_.profile.jobs.size(); ++index) FindSkew(index);
    }
    FindTimeOutsideJob();

    std::ranges::stable_sort(found_, std::greater(), &Weighted::weight);
    std::vector<Finding> findings(std::min(found_.size(), kMaxFindings));
    for (std::size_t i = 0; i < findings.size(); ++i) findings[i] = std::move(found_[i].finding);
    return findings;
  }

 private:
  struct Weighted {
    double weight;  // Roughly, the share of the job that it explains.
    Finding finding;
  };

  static constexpr double kFirst = 2;  // Above any share.
  static constexpr std::size_t kMaxFindings = 6;

  void Add(double weight, std::string claim, std::string evidence) {
    found_.push_back({weight, {std::move(claim), std::move(evidence)}});
  }

  double ThreadShare(Activity activity) const {
    return use_.ShareOfThreadTime(use_.seconds[activity]);
  }

  std::string PartOfJob(double seconds) const {
    return fmt::format("{} ({} of the job)", Duration(seconds),
                       Percent(use_.ShareOfElapsed(seconds)));
  }

  void SumUp() {
    std::vector<Activity> ranked(kAllActivities.begin(), kAllActivities.end());
    std::erase(ranked, Activity::kWait);
    std::ranges::stable_sort(ranked, std::greater(),
                             [&](Activity activity) { return use_.seconds[activity]; });
    std::string evidence = fmt::format("The most thread time went to {} ({})", Gerund(ranked[0]),
                                       Percent(ThreadShare(ranked[0])));
    if (ThreadShare(ranked[1]) >= kNotableShare) {
      evidence += fmt::format(", then {} ({})", Gerund(ranked[1]), Percent(ThreadShare(ranked[1])));
    }
    if (use_.threads > job_.usable_cores) {
      evidence += fmt::format(". They shared {}, and waiting for one counts as busy",
                              CountOf(static_cast<std::uint64_t>(job_.usable_cores), "core"));
    }
    const double busy_share = use_.ShareOfThreadTime(use_.busy_seconds);
    Add(kFirst,
        use_.threads == 1
            ? "The job ran on one thread."
            : fmt::format("The {} threads were busy {}{} of the time.", use_.threads,
                          busy_share < kFullyBusyShare ? "only " : "", Percent(busy_share)),
        evidence + '.');
  }

  void FindUnusedThreads() {
    if (use_.most_busy_threads <= use_.threads / 2) {
      Add(1 - static_cast<double>(use_.most_busy_threads) / use_.threads,
          fmt::format("No more than {} of the threads ever worked at once.",
                      use_.most_busy_threads),
          "A phase runs only as many as the input and --memory can feed.");
    }
    FindNarrowStage(Activity::kRead, "One stream of input kept other threads waiting.",
                    "decompressing or reading a pipe", "Several files would be read side by side.");
    FindNarrowStage(Activity::kWrite, "Writing the output kept other threads waiting.", "writing",
                    "The output's disk or reader sets that pace.");
    FindLoneWorker(Activity::kMap, MapTasksRemark());
    FindLoneWorker(Activity::kSort, " A smaller --sort-mb makes shorter sorts.");
    FindLoneWorker(Activity::kSpill, "");
    FindLoneWorker(Activity::kMerge, "");
    FindLoneWorker(Activity::kReduce,
                   " One key, or a partition whose reducer has state, cannot be shared.");
  }

  // One thread at a time feeds or drains the others, which may well work meanwhile.
  void FindNarrowStage(Activity activity, std::string claim, std::string_view doing,
                       std::string_view advice) {
    const auto [seconds, unused_seconds] = use_.solo[activity];
    if (use_.ShareOfElapsed(seconds) < kNotableShare) return;
    const double unused_share = unused_seconds / seconds / (use_.threads - 1);
    if (unused_share < 1.0 / 3) return;
    Add(use_.ShareOfElapsed(seconds) * unused_share, std::move(claim),
        fmt::format("For {} one thread was {}, and the rest had no work for {} of that time. {}",
                    PartOfJob(seconds), doing, Percent(unused_share), advice));
  }

  void FindLoneWorker(Activity activity, std::string_view remark) {
    const double seconds = use_.alone_seconds[activity];
    // Behind a slow stream, a thread works alone for want of more to do.
    const bool is_held_back =
        use_.ShareOfElapsed(use_.solo[Activity::kRead].seconds) > 0.5 && activity == Activity::kMap;
    if (use_.ShareOfElapsed(seconds) < kNotableShare || is_held_back) return;
    Add(use_.ShareOfElapsed(seconds),
        fmt::format("One thread was left {} alone.", Gerund(activity)),
        fmt::format("For {} no other was busy.{}", PartOfJob(seconds), remark));
  }

  std::string MapTasksRemark() const {
    const std::uint64_t tasks = CounterOrZero(stats_, "TOTAL_LAUNCHED_MAPS");
    if (tasks == 0 || std::cmp_greater_equal(tasks, 2 * use_.threads)) return "";
    return fmt::format(
        " The input made only {}; a smaller --split-size cuts plain files into more.",
        CountOf(tasks, "map task"));
  }

  void FindSlowCommit() {
    const double seconds = use_.seconds[Activity::kCommit];
    if (use_.ShareOfElapsed(seconds) < kNotableShare) return;
    Add(use_.ShareOfElapsed(seconds), "The job waited for its output to reach the disk.",
        fmt::format("Syncing and publishing it took {}.", PartOfJob(seconds)));
  }

  void FindStall() {
    if (use_.ShareOfElapsed(use_.stalled_seconds) < kNotableShare) return;
    Add(use_.ShareOfElapsed(use_.stalled_seconds), "At times no thread had a task.",
        fmt::format("{} went to what lies between tasks, such as opening inputs, planning and "
                    "freeing memory.",
                    PartOfJob(use_.stalled_seconds)));
  }

  void FindSpills() {
    if (stats_.spills == 0) return;
    const Options& settings = stats_.settings;
    const char* const cause = settings.like_hadoop ? "Hadoop's plan puts every run on disk."
                              : settings.spill == Spill::kAlways
                                  ? "With --spill set to auto, those that fit stay in memory."
                                  : "A larger --memory would keep more of them in memory.";
    Add(ThreadShare(Activity::kSpill),
        fmt::format("{} of {} spilled to disk.", Count(stats_.spills), CountOf(stats_.runs, "run")),
        fmt::format("Writing them took {} of the thread time. {}",
                    Percent(ThreadShare(Activity::kSpill)), cause));
  }

  void FindMergePasses() {
    if (use_.seconds[Activity::kMerge] == 0) return;
    std::string evidence =
        fmt::format("They took {} of the thread time.", Percent(ThreadShare(Activity::kMerge)));
    const Options& settings = stats_.settings;
    // A chain's totals, and Hadoop's merges within each task, do not tell which factor would do.
    if (stats_.profile.jobs.size() == 1 && !settings.like_hadoop) {
      evidence += fmt::format(
          " A pass reads at most {} runs; a --sort-factor of {} would read all at once, if the "
          "budget allows.",
          settings.sort_factor, stats_.spills);
    } else {
      evidence += " A larger --sort-mb makes fewer runs, and a larger --sort-factor fewer passes.";
    }
    Add(ThreadShare(Activity::kMerge), "The runs needed extra merge passes.", std::move(evidence));
  }

  void FindSkew(std::size_t job_index) {
    constexpr std::uint64_t kFewRecords = 1000;
    const auto& jobs = stats_.profile.jobs;
    const Profile::Job& job = jobs[job_index];
    if (job.partitions.size() < 2) return;
    const PartitionSkew skew(job.partitions);
    if (skew.records < kFewRecords || skew.largest_share < kNotableShare ||
        skew.largest_over_mean() < 1.5) {
      return;
    }
    const double share = use_.ShareOfThreadTime(job.partitions[skew.largest].seconds);
    std::string evidence =
        fmt::format("That is {:.1f} times the mean, and partition {} took {} of the thread time.",
                    skew.largest_over_mean(), skew.largest, Percent(share));
    if (!job.hot_keys.empty() && job.hot_keys[0].share >= kNotableShare) {
      evidence += fmt::format(" About {} of what the mappers emitted has the key \"{}\".",
                              Percent(job.hot_keys[0].share), job.hot_keys[0].key);
    }
    Add(share,
        fmt::format("One of {} reducers got {} of the records{}.", Count(skew.count),
                    Percent(skew.largest_share),
                    jobs.size() > 1 ? fmt::format(" in job {}", job_index + 1) : ""),
        std::move(evidence));
  }

  void FindTimeOutsideJob() {
    const double seconds = job_.command_seconds - use_.elapsed_seconds;
    if (seconds < kShortestTellingSeconds || seconds < kNotableShare * job_.command_seconds) return;
    Add(seconds / job_.command_seconds, "Part of the command is not on this page.",
        fmt::format("{} of its {} passed outside the job, as when it loads a table to join or "
                    "waits for the start of a pipe.",
                    Duration(seconds), Duration(job_.command_seconds)));
  }

  const FinishedJob& job_;
  const Stats& stats_;
  const TimeUse& use_;
  std::vector<Weighted> found_;
};

}  // namespace

std::vector<Finding> FindLimits(const FinishedJob& job, const TimeUse& use) {
  return Finder(job, use).Find();
}

}  // namespace spillway::detail
