// The analysis behind --report, and the page's size, on profiles made for the purpose.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "program/report/findings.h"
#include "program/report/report_page.h"
#include "program/report/time_use.h"

namespace spillway::detail {
namespace {

using ::testing::_;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

// Each string is a thread, and each letter a tick in which it reads, maps, sorts, spills (p),
// merges (g), reduces (d), writes, commits, waits (-) or is idle.
FinishedJob JobOf(const std::vector<std::string>& threads, double tick_seconds = 1) {
  FinishedJob job;
  Stats& stats = job.stats;
  job.usable_cores = stats.settings.threads = static_cast<int>(threads.size());
  for (int thread = 0; thread < stats.settings.threads; ++thread) {
    const std::string& ticks = threads[static_cast<std::size_t>(thread)];
    for (std::size_t begin = 0, end = 0; begin < ticks.size(); begin = end) {
      end = std::min(ticks.find_first_not_of(ticks[begin], begin), ticks.size());
      if (ticks[begin] == ' ') continue;
      stats.profile.spans.push_back({kAllActivities.at(std::string("rmspgdwc-").find(ticks[begin])),
                                     thread, static_cast<double>(begin) * tick_seconds,
                                     static_cast<double>(end) * tick_seconds});
    }
  }
  job.command_seconds = stats.total_seconds = static_cast<double>(threads[0].size()) * tick_seconds;
  stats.profile.jobs.push_back({0, stats.total_seconds, {}, {}});
  return job;
}

std::vector<std::string> RandomThreads(std::size_t threads, std::size_t ticks, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<std::string> all(threads, std::string(ticks, ' '));
  for (std::string& thread : all) {
    for (char& tick : thread) tick = "rmspgdwc-   "[random() % 12];
  }
  return all;
}

std::vector<std::string> Sentences(const FinishedJob& job) {
  std::vector<std::string> sentences;
  for (const auto& [claim, evidence] : FindLimits(job, MeasureTimeUse(job.stats))) {
    sentences.push_back(claim + ' ' + evidence);
  }
  return sentences;
}

TEST(TimeUseTest, AgreesWithCountingTicks) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const auto threads = RandomThreads(1 + seed % 4, 50, seed);
    double idle = 0, busy = 0, serial = 0, stalled = 0, mapping = 0, mapping_alone = 0;
    TimeUse::Solo reading;
    for (std::size_t tick = 0; tick < 50; ++tick) {
      const auto at = [&](char letter) {
        return static_cast<double>(std::ranges::count(
            threads, letter, [&](const std::string& thread) { return thread[tick]; }));
      };
      const double unused = at(' ') + at('-');
      const double busy_now = static_cast<double>(threads.size()) - unused;
      idle += at(' ');
      busy += busy_now;
      serial += busy_now <= 1;
      stalled += busy_now == 0;
      mapping += at('m');
      mapping_alone += busy_now == 1 && at('m') == 1;
      if (at('r') == 1) reading = {reading.seconds + 1, reading.unused_seconds + unused};
    }
    const TimeUse use = MeasureTimeUse(JobOf(threads).stats);
    EXPECT_THAT(
        (std::vector{use.idle_seconds, use.busy_seconds, use.serial_seconds, use.stalled_seconds,
                     use.seconds[Activity::kMap], use.alone_seconds[Activity::kMap],
                     use.solo[Activity::kRead].seconds, use.solo[Activity::kRead].unused_seconds}),
        ElementsAre(idle, busy, serial, stalled, mapping, mapping_alone, reading.seconds,
                    reading.unused_seconds));
  }
}

TEST(TimeUseTest, TheLongestSpanIsNoWait) {
  const Profile::Span span = MeasureTimeUse(JobOf({"mm-----", "msssdd "}).stats).longest_busy_span;
  EXPECT_EQ(span.activity, Activity::kSort);
  EXPECT_EQ(span.thread, 1);
  EXPECT_EQ(SecondsOf(span), 3);
}

TEST(FindingsTest, BusyThreadsGetOneSentence) {
  EXPECT_THAT(Sentences(JobOf({"mmmmmmmmdd", "mmmmmmmmdd"})),
              ElementsAre("The 2 threads were busy 100% of the time. The most thread time went to "
                          "mapping (80%), then reducing (20%)."));
  // Reading and writing hold nobody up here.
  EXPECT_THAT(Sentences(JobOf({"rrrrrwwwww", "mmmmmddddd"})), ElementsAre(_));
  EXPECT_THAT(Sentences(JobOf({"rrrrrmmmww"})),
              ElementsAre(StartsWith("The job ran on one thread.")));
}

TEST(FindingsTest, NoticesTooManyThreads) {
  FinishedJob job = JobOf({"mmmm    ", "mmmmdddd", "    dddd", "        "});
  job.usable_cores = 1;
  EXPECT_THAT(Sentences(job), ElementsAre(HasSubstr("They shared 1 core,"),
                                          StartsWith("No more than 2 of the threads ever worked")));
}

TEST(FindingsTest, AShortJobGetsNoVerdict) {
  EXPECT_THAT(Sentences(JobOf({"rrrrr", "-----"}, 0.001)),
              ElementsAre("The job was too short to say. It took 5.0 ms; try a larger input."));
}

TEST(FindingsTest, NamesTheStageThatKeptThreadsWaiting) {
  EXPECT_THAT(Sentences(JobOf({"rrrrrrrrrr", "-m--m--m--", "--m--m--m-"})),
              ElementsAre(StartsWith("The 3 threads were busy only 53% of the time."),
                          AllOf(StartsWith("One stream of input"), HasSubstr("10.0 s (100% of"),
                                HasSubstr("no work for 70%"))));
  EXPECT_THAT(Sentences(JobOf({"mmmmwwwwww", "mmmmd--d--"})),
              ElementsAre(_, AllOf(StartsWith("Writing the output"), HasSubstr("6.00 s (60% of"),
                                   HasSubstr("no work for 67%"))));
}

TEST(FindingsTest, SerialStretchesComeLongestFirst) {
  FinishedJob job = JobOf({"  mmmmmddddddddddccc", "  mm   dddddd       "});
  job.stats.profile.spans.back().end_seconds = 12;
  job.stats.counters["TOTAL_LAUNCHED_MAPS"] = 2;
  EXPECT_THAT(Sentences(job),
              ElementsAre(_, StartsWith("One thread was left reducing alone. For 5.00 s (25% of"),
                          ContainsRegex("mapping alone. For 3.00 s .* only 2 map tasks"),
                          ContainsRegex("reach the disk. .* 3.00 s"),
                          StartsWith("At times no thread had a task. 2.00 s")));
}

TEST(FindingsTest, SpillsAndMergePassesNameTheFlagThatHelps) {
  FinishedJob job = JobOf({"mmspgggddd"});
  job.stats.runs = 50;
  job.stats.spills = 40;
  job.stats.settings.sort_factor = 8;
  EXPECT_THAT(
      Sentences(job),
      ElementsAre(_, ContainsRegex("merge passes. They took 30%.* 8 runs; a --sort-factor of 40 "),
                  ContainsRegex("^40 of 50 runs spilled.* 10% .* larger --memory")));
  job.stats.settings.spill = Spill::kAlways;
  EXPECT_THAT(Sentences(job), ElementsAre(_, _, HasSubstr("--spill set to auto")));
  job.stats.settings.like_hadoop = true;
  EXPECT_THAT(Sentences(job),
              ElementsAre(_, Not(HasSubstr("--sort-factor of 40")), HasSubstr("Hadoop's plan")));
}

TEST(FindingsTest, SkewNeedsOnePartitionWellAboveTheMean) {
  FinishedJob job = JobOf({"mmmmmddddd"});
  Profile::Job& profile = job.stats.profile.jobs[0];
  profile.hot_keys = {{"the", 0.55}};
  profile.partitions = {{2400, 0, 1}, {2800, 0, 2}, {2400, 0, 1}, {2400, 0, 1}};
  EXPECT_THAT(Sentences(job), ElementsAre(_));
  profile.partitions = {{1000, 0, 0.5}, {6000, 0, 3}, {1000, 0, 0.5}, {2000, 0, 1}};
  EXPECT_THAT(Sentences(job),
              ElementsAre(_,
                          "One of 4 reducers got 60% of the records. That is 2.4 times the mean, "
                          "and partition 1 took 30% of the thread time. About 55% of what the "
                          "mappers emitted has the key \"the\"."));
}

TEST(FindingsTest, OwnsUpToTimeOutsideTheJob) {
  FinishedJob job = JobOf({"mmmm"});
  job.command_seconds = 10;
  EXPECT_THAT(Sentences(job), ElementsAre(_, HasSubstr("6.00 s of its 10.0 s passed outside")));
}

TEST(ReportPageTest, StaysSmallWhateverTheJob) {
  for (const auto& [threads, ticks] :
       {std::pair<std::size_t, std::size_t>{1, 5}, {2, 100'000}, {128, 1500}, {4096, 20}}) {
    SCOPED_TRACE(threads);
    FinishedJob job = JobOf(RandomThreads(threads, ticks, 1));
    job.arguments = job.inputs = std::vector<std::string>(50'000, "some/input.log");
    job.stats.profile.jobs[0].partitions.resize(100'000, {10, 100, 1});
    job.stats.profile.jobs[0].partitions[54'321].records = 777;
    const std::string html = ReportPage(job);
    EXPECT_LT(html.size(), threads <= 2 ? 150'000 : 1'200'000);
    EXPECT_THAT(html, HasSubstr("<title>partition 54321 got 777 records"));
  }
}

TEST(ReportPageTest, AJobOfNoLengthHasOnlyRealNumbers) {
  FinishedJob job = JobOf({"m"}, 0);
  job.stats.profile.memory = {{0, 0}};
  job.stats.profile.jobs[0].partitions.resize(3);
  EXPECT_THAT(ReportPage(job), AllOf(HasSubstr("Timeline"), Not(ContainsRegex("\\b(nan|inf)\\b"))));
}

TEST(ReportPageTest, SaysWhoseTimesAreShownUnderHadoopsPlan) {
  FinishedJob job = JobOf({"mmdd"});
  EXPECT_THAT(ReportPage(job), Not(HasSubstr("Hadoop")));
  job.stats.settings.like_hadoop = true;
  EXPECT_THAT(ReportPage(job), HasSubstr("are Spillway's, not Hadoop's"));
}

}  // namespace
}  // namespace spillway::detail
