#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <spillway/profile.h>

#include "activity_log.h"
#include "plain_jobs.h"
#include "support/compressors.h"
#include "variations.h"

namespace spillway::test {
namespace {

std::map<Activity, double> SecondsByActivity(const std::vector<Profile::Span>& spans) {
  std::map<Activity, double> seconds;
  for (std::size_t i = 0; i < spans.size(); ++i) {
    EXPECT_LE(spans[i].begin_seconds, spans[i].end_seconds);
    if (i > 0 && spans[i - 1].thread == spans[i].thread) {
      EXPECT_LE(spans[i - 1].end_seconds, spans[i].begin_seconds);
    }
    seconds[spans[i].activity] += spans[i].end_seconds - spans[i].begin_seconds;
  }
  return seconds;
}

Profile ProfileOfSort(const Pairs& input, Options options) {
  options.profile = true;
  Pairs output;
  return SortPairs(input, output, options).profile;
}

TEST(Profile, IsEmptyUnlessAskedFor) {
  Pairs output;
  const Profile profile = SortPairs({{"a", "b"}}, output, {}).profile;
  EXPECT_TRUE(profile.spans.empty() && profile.memory.empty() && profile.jobs.empty());
}

TEST(Profile, ShowsEachStageThatRan) {
  Random random;
  const ScratchDirectory scratch;
  Options options = TinySizes(3);
  options.combines_in_map = false;
  options.profile = true;
  const Stats stats = CountWords(scratch.Write("in.gz", Through("gzip", RandomLines(random, 2000))),
                                 OutputFile(scratch / "out"), options);
  const auto seconds = SecondsByActivity(stats.profile.spans);
  for (const Activity activity :
       {Activity::kRead, Activity::kMap, Activity::kSort, Activity::kSpill, Activity::kMerge,
        Activity::kReduce, Activity::kWrite, Activity::kCommit}) {
    EXPECT_TRUE(seconds.contains(activity)) << static_cast<int>(activity);
  }
  for (const Profile::Span& span : stats.profile.spans) {
    EXPECT_LE(span.end_seconds, stats.total_seconds);
    EXPECT_LT(span.thread, 3);
  }
  EXPECT_GT(stats.profile.memory.back().resident_bytes, 0);

  const auto in_memory = SecondsByActivity(ProfileOfSort({{"a", "b"}}, {}).spans);
  EXPECT_FALSE(in_memory.contains(Activity::kSpill) || in_memory.contains(Activity::kMerge));
}

TEST(Profile, CountsWhatEachReducerWasGiven) {
  const ScratchDirectory scratch;
  const auto sink = std::make_shared<PartsSink>();
  std::string text;
  for (int word = 0; word < 3000; ++word) text += std::to_string(word) + '\n';
  Options options = TinySizes(3);
  options.reducers = 5;
  options.profile = true;
  const Profile profile = CountWords(scratch.Write("in", text), sink, options).profile;
  ASSERT_EQ(profile.jobs.at(0).partitions.size(), 5);
  for (std::size_t part = 0; part < 5; ++part) {
    EXPECT_EQ(profile.jobs[0].partitions[part].records, LinesOf(sink->parts[part]).size());
  }
}

TEST(Profile, FindsTheHotKeysAndNoOthers) {
  Pairs input;
  for (int i = 0; i < 100'000; ++i) {
    input.emplace_back(i % 4 == 0 ? "hot" : i % 20 == 1 ? "warm" : std::to_string(i), "");
  }
  const auto keys = ProfileOfSort(input, {.threads = 3}).jobs.at(0).hot_keys;
  ASSERT_EQ(keys.size(), 2);
  EXPECT_EQ(keys[0].key, "hot");
  EXPECT_NEAR(keys[0].share, 0.25, 0.06);
  EXPECT_EQ(keys[1].key, "warm");
  EXPECT_NEAR(keys[1].share, 0.05, 0.03);
}

TEST(Profile, ALongTrackStaysSmallAndKeepsItsTotals) {
  Random random;
  detail::Track track(0, detail::Track::Clock::now(), 64);
  std::map<Activity, double> expected;
  double now = 0;
  for (int span = 0; span < 10'000; ++span) {
    const auto activity = static_cast<Activity>(random.Below(9));
    const auto seconds = static_cast<double>(1 + random.Below(random.Below(50) == 0 ? 5000 : 5));
    track.Add({activity, 0, now, now + seconds});
    expected[activity] += seconds;
    now += seconds + static_cast<double>(random.Below(2));
    ASSERT_LE(track.spans().size(), 64);
  }
  EXPECT_EQ(SecondsByActivity(track.spans()), expected);
}

}  // namespace
}  // namespace spillway::test
