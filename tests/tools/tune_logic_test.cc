// What `spillway tune` runs and concludes, for jobs that exist only as formulas.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <functional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "assertions.h"
#include "tune/hadoop_xml.h"
#include "tune/notes.h"
#include "tune/ranking.h"
#include "tune/recommendation.h"
#include "tune/statistics.h"
#include "tune/sweep.h"

namespace spillway::tune {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using Strings = std::vector<std::string>;

constexpr double kMiB = 1 << 20;

TEST(TuneStatistics, TheMedianIsTheMiddle) {
  EXPECT_EQ(Median({9, 1, 2}), 2);
  EXPECT_EQ(Median({9, 1, 2, 4}), 3);
}

// Every way to deal the ranks is equally likely under chance.
TEST(TuneStatistics, ChanceLooksFasterAtMostOneTimeInTwenty) {
  for (int runs = 1; runs <= 7; ++runs) {
    int deals = 0;
    int faster = 0;
    for (unsigned deal = 0; deal < 1U << 2 * runs; ++deal) {
      if (std::popcount(deal) != runs) continue;
      std::array<std::vector<double>, 2> hands;
      for (int rank = 0; rank < 2 * runs; ++rank) hands[deal >> rank & 1].push_back(1 << rank);
      ++deals;
      faster += IsFaster(hands[0], hands[1]) ? 1 : 0;
    }
    EXPECT_LE(faster * 20, deals) << runs;
    EXPECT_EQ(faster * 40 > deals, runs >= 3) << runs;
  }
}

TEST(TuneStatistics, AGainMustBeWorthHavingButSurvivesAnOutlier) {
  const std::vector<double> given = {100, 100.1, 100.2, 100.3, 100.4, 100.5, 100.6};
  EXPECT_FALSE(IsFaster(std::vector{98.0, 98.1, 98.2, 98.3, 98.4}, given));
  EXPECT_TRUE(IsFaster(std::vector{90.0, 90.1, 90.2, 90.3, 90.4, 90.5, 500.0}, given));
}

// Parts, each as its pieces.
detail::OutputDigest DigestOf(const std::vector<Strings>& parts, bool sums_records = true) {
  detail::OutputDigester digester(sums_records);
  for (std::uint32_t part = 0; part < parts.size(); ++part) {
    for (const std::string& piece : parts[part]) digester.Add("", {.partition = part}, piece);
  }
  return digester.Finish();
}

TEST(TuneDigest, TheExactOneIgnoresOnlyWherePiecesEnd) {
  const std::uint64_t exact = DigestOf({{"a\nb\n"}, {"c\n"}}).exact;
  EXPECT_EQ(DigestOf({{"a\n", "b\n"}, {"c\n"}}).exact, exact);
  EXPECT_NE(DigestOf({{"b\na\n"}, {"c\n"}}).exact, exact);
  EXPECT_NE(DigestOf({{"c\n"}, {"a\nb\n"}}).exact, exact);
}

TEST(TuneDigest, RecordsMayMoveBetweenPartsButNotChange) {
  const auto is_like_one_part = [](const std::vector<Strings>& parts) {
    return HaveSameRecords(DigestOf({{"k\tv\n", "a\t1\nb\t2\nb\t2\n"}}), DigestOf(parts));
  };
  EXPECT_TRUE(is_like_one_part({{"k\tv\n", "b\t2\nb\t2\n"}, {"k\tv\n"}, {"k\tv\n", "a\t1\n"}}));
  EXPECT_TRUE(is_like_one_part({{"b\t2\n", "k\tv\n"}, {"b\t2\n", "a\t1\n"}}));
  EXPECT_FALSE(is_like_one_part({{"k\tv\n", "b\t2\n"}, {"k\tv\n", "a\t1\n"}}));
  EXPECT_FALSE(is_like_one_part({{"k\tv\n", "b\t1\nb\t2\n"}, {"k\tv\n", "a\t2\n"}}));
  EXPECT_TRUE(HaveSameRecords(DigestOf({{"a\nxcd"}}), DigestOf({{"cd"}, {"a\nx"}})));
  EXPECT_FALSE(HaveSameRecords(DigestOf({{"a\nxcd"}}), DigestOf({{"ce"}, {"a\nx"}})));
}

TEST(TuneSetting, ValuesComeOutAsPlainWords) {
  EXPECT_EQ(FlagsFor({{Knob::kSplitSize, ParseValue(Knob::kSplitSize, "1.5 MiB")},
                      {Knob::kSortMb, ParseValue(Knob::kSortMb, " 4e-3\t")},
                      {Knob::kCombiner, ParseValue(Knob::kCombiner, "OFF")}}),
            "--sort-mb 0.004 --split-size 1536K --combiner off");
}

TEST(TuneSetting, HadoopGetsWholeNumbersAndCodecClasses) {
  EXPECT_THAT(HadoopXml({{Knob::kSortMb, ParseValue(Knob::kSortMb, "1.5")},
                         {Knob::kSplitSize, ParseValue(Knob::kSplitSize, "1G")},
                         {Knob::kSpillCodec, ParseValue(Knob::kSpillCodec, "lz4")}}),
              ElementsAre("<configuration>", HasSubstr("io.sort.mb</name><value>2<"),
                          HasSubstr("minsize</name><value>1073741824<"),
                          HasSubstr("maxsize</name><value>1073741824<"),
                          HasSubstr("compress</name><value>true<"), HasSubstr(".Lz4Codec<"),
                          "</configuration>"));
}

// As given, the job takes a second and makes 8 runs in memory with a buffer of 16 MiB.
class TuneLogic : public ::testing::Test, public Runner {
 protected:
  using Job = std::function<void(const Options&, Outcome&)>;

  Outcome Run(const Order& order) override {
    orders_.push_back(order);
    Outcome outcome{.seconds = 1};
    Stats& stats = outcome.report.stats;
    Options& options = stats.settings = given_;
    for (const auto& [knob, value] : order.setting) {
      if (knob == Knob::kSortMb) options.ring_bytes = static_cast<std::uint64_t>(value.number);
      if (knob == Knob::kSortFactor) options.sort_factor = static_cast<int>(value.number);
      if (knob == Knob::kThreads) options.threads = static_cast<int>(value.number);
      if (knob == Knob::kReducers) options.reducers = static_cast<int>(value.number);
      if (knob == Knob::kSpill) options.spill = Spill::kAlways;
    }
    stats.runs = std::max<std::uint64_t>((128 << 20) / options.ring_bytes, 1);
    stats.spills = options.spill == Spill::kAlways || options.like_hadoop ? stats.runs : 0;
    outcome.report.output = DigestOf({{"a\nb\n"}}, order.sums_records);
    job_(options, outcome);
    outcome.seconds *= std::uniform_real_distribution(1 - noise_, 1 + noise_)(random_);
    elapsed_ += std::min(outcome.seconds, order.seconds_allowed);
    if (outcome.seconds > order.seconds_allowed) outcome.kind = Outcome::Kind::kOutOfTime;
    return outcome;
  }

  double ElapsedSeconds() const override { return elapsed_; }

  void List(Knob knob, const Strings& texts) {
    for (const std::string& text : texts) plan_.lists[knob].push_back(ParseValue(knob, text));
  }

  Recommendation Tune(Job job = [](const Options&, Outcome&) {}) {
    job_ = std::move(job);
    orders_.clear();
    elapsed_ = 0;
    results_ = Sweep(plan_, *this);
    return Recommend(results_);
  }

  Strings Verdicts() const {
    Strings verdicts;
    for (const Row& row : results_.rows) verdicts.emplace_back(NameOf(VerdictOn(results_, row)));
    return verdicts;
  }

  static void FasterWithSmallBuffers(const Options& options, Outcome& outcome) {
    outcome.seconds = 1 + 0.1 * std::log2(static_cast<double>(options.ring_bytes) / 16 / kMiB);
  }

  Options given_{.threads = 4,
                 .memory_bytes = 512 << 20,
                 .ring_bytes = 16 << 20,
                 .sort_factor = 10,
                 .split_bytes = 4 << 20};
  Plan plan_;
  Job job_;
  double noise_ = 0.02;
  std::minstd_rand random_{7};
  double elapsed_ = 0;
  std::vector<Order> orders_;
  Results results_;
};

TEST_F(TuneLogic, AfterAWarmUpEveryRoundRunsEverySettingOnce) {
  List(Knob::kSortMb, {"4", "64"});
  List(Knob::kThreads, {"1", "2"});
  Tune();
  ASSERT_EQ(orders_.size(), 1 + 5 * 5);
  EXPECT_FALSE(orders_[0].is_timed);
  std::set<Strings> different_orders;
  for (std::size_t first = 1; first < orders_.size(); first += 5) {
    Strings round;
    for (std::size_t i = first; i < first + 5; ++i) round.push_back(FlagsFor(orders_[i].setting));
    EXPECT_EQ(std::set(round.begin(), round.end()).size(), 5);
    different_orders.insert(round);
  }
  EXPECT_GT(different_orders.size(), 1);
}

TEST_F(TuneLogic, ARealGainIsConfirmedAndRecommended) {
  List(Knob::kSortMb, {"4", "16", "64"});
  const Recommendation advice = Tune(FasterWithSmallBuffers);
  EXPECT_THAT(Verdicts(), ElementsAre("as given", "faster", "within noise", "slower"));
  EXPECT_EQ(advice.flags, "--sort-mb 4");
  EXPECT_THAT(advice.reason, HasSubstr("In a rematch"));
}

TEST_F(TuneLogic, TheLuckiestOfManyEqualSettingsIsSeldomRecommended) {
  List(Knob::kSortMb, {"1", "2", "4", "8", "32", "64"});
  List(Knob::kThreads, {"1", "2", "3", "4"});
  noise_ = 0.3;
  int lucky = 0;
  int recommended = 0;
  for (int sweep = 0; sweep < 100; ++sweep) {
    recommended += Tune().flags.empty() ? 0 : 1;
    lucky += results_.rematch ? 1 : 0;
  }
  EXPECT_GT(lucky, 25);
  EXPECT_LE(recommended, 5);
}

TEST_F(TuneLogic, ALargeGainThatNoiseHidesIsMentionedButNotRecommended) {
  List(Knob::kSortMb, {"4"});
  plan_.repeats = 3;
  const Recommendation advice = Tune([&](const Options& options, Outcome& outcome) {
    FasterWithSmallBuffers(options, outcome);
    if (orders_.size() == 3) outcome.seconds = 5;
  });
  EXPECT_EQ(advice.row, 0);
  EXPECT_THAT(advice.reason, HasSubstr("--sort-mb 4 did take"));
}

TEST_F(TuneLogic, TooFewRepeatsRecommendNothing) {
  List(Knob::kSortMb, {"4"});
  plan_.repeats = 2;
  const Recommendation advice = Tune(FasterWithSmallBuffers);
  EXPECT_FALSE(advice.row);
  EXPECT_THAT(advice.reason, HasSubstr("takes 3 runs"));
}

TEST_F(TuneLogic, TheFactorImpliesSpillingButNotForTheJobAsGiven) {
  List(Knob::kSortFactor, {"2", "100"});
  const Recommendation advice = Tune([](const Options& options, Outcome& outcome) {
    if (options.spill == Spill::kAlways) outcome.seconds = options.sort_factor == 2 ? 3 : 2;
  });
  EXPECT_EQ(advice.row, 0);
  EXPECT_THAT(Notes(results_),
              ElementsAre(HasSubstr("As given, it spilled nothing"),
                          HasSubstr("fastest of the sweep was --sort-factor 100, at"),
                          HasSubstr("In 1 setting the factor covered all the spills"),
                          HasSubstr("same output")));
}

TEST_F(TuneLogic, KnobsWithNothingToActOnAreNamed) {
  List(Knob::kSortMb, {"4", "64"});
  List(Knob::kSpillCodec, {"none", "lz4"});
  List(Knob::kCombiner, {"on", "off"});
  EXPECT_THAT(Tune().reason, HasSubstr("Keep the job as given"));
  for (const char* note : {"Nothing spilled, so the buffer", "--sort-mb are within noise",
                           "--spill-codec had no effect: nothing spilled",
                           "--combiner had no effect: the job has no combiner"}) {
    EXPECT_THAT(Notes(results_), Contains(HasSubstr(note)));
  }
}

TEST_F(TuneLogic, AKnobWithNothingToActOnIsNeverRecommended) {
  const auto sorts_nothing = [](const Options& options, Outcome& outcome) {
    FasterWithSmallBuffers(options, outcome);
    outcome.report.stats.runs = outcome.report.stats.spills = 0;
  };
  const char* const keep = "Keep the job as given: the settings have nothing to act on.";
  given_.like_hadoop = true;
  EXPECT_EQ(Tune(sorts_nothing).reason, keep);

  List(Knob::kSortMb, {"4"});
  for (const bool like_hadoop : {false, true}) {
    given_.like_hadoop = like_hadoop;
    EXPECT_EQ(Tune(sorts_nothing).reason, keep);
    EXPECT_FALSE(results_.rematch);
  }
  List(Knob::kThreads, {"4"});
  EXPECT_EQ(Tune(sorts_nothing).row, 0);
}

TEST_F(TuneLogic, FactorsThatSaveTheJobAsGivenAPassAreNotCalledIdle) {
  given_.like_hadoop = true;
  given_.sort_factor = 2;
  List(Knob::kSortFactor, {"50", "100"});
  const auto job = [](const Options& options, Outcome& outcome) {
    outcome.report.stats.counters["SPILLED_RECORDS"] = options.sort_factor < 8 ? 3000 : 2000;
  };
  EXPECT_EQ(Tune(job).flags, "--sort-factor 50");
  EXPECT_THAT(Notes(results_), Not(Contains(HasSubstr("no effect"))));
  given_.sort_factor = 8;
  EXPECT_EQ(Tune(job).row, 0);
  EXPECT_THAT(Notes(results_), Contains(HasSubstr("--sort-factor had no effect")));
}

TEST_F(TuneLogic, NeitherAFailureNorOtherOutputWins) {
  List(Knob::kSortMb, {"1", "2", "4"});
  const Recommendation advice = Tune([](const Options& options, Outcome& outcome) {
    FasterWithSmallBuffers(options, outcome);
    if (options.ring_bytes == 1 << 20) outcome = {.kind = Outcome::Kind::kFailed, .failure = "no"};
    if (options.ring_bytes == 2 << 20) outcome.report.output = DigestOf({{"b\na\n"}});
  });
  EXPECT_THAT(Verdicts(), ElementsAre("as given", "failed", "OUTPUT DIFFERS", "faster"));
  EXPECT_EQ(advice.flags, "--sort-mb 4");
  EXPECT_EQ(std::ranges::count(orders_, results_.rows[1].setting, &Order::setting), 1);
  EXPECT_THAT(Warnings(results_),
              ElementsAre(HasSubstr("DIFFERS with --sort-mb 2."), "Failed with --sort-mb 1: no"));
}

TEST_F(TuneLogic, AJobWhoseOwnOutputVariesGetsNoAdvice) {
  List(Knob::kSortMb, {"4"});
  EXPECT_FALSE(Tune([&](const Options&, Outcome& outcome) {
                 outcome.report.output.exact = orders_.size();
               }).row);
  EXPECT_THAT(Warnings(results_), ElementsAre(HasSubstr("between runs of the job as given")));
}

TEST_F(TuneLogic, EachNumberOfReducersMustKeepTheRecordsAndThenItsParts) {
  List(Knob::kSortMb, {"4", "64"});
  List(Knob::kReducers, {"2", "3"});
  Tune([](const Options& options, Outcome& outcome) {
    const bool swaps = options.ring_bytes == 64 << 20;
    if (options.reducers == 2) {
      outcome.report.output = DigestOf({{swaps ? "a\n" : "b\n"}, {swaps ? "b\n" : "a\n"}});
    }
    if (options.reducers == 3) outcome.report.output = DigestOf({{"a\n"}, {"b\n"}, {"b\n"}});
  });
  EXPECT_THAT(Verdicts(), ElementsAre("as given", "within noise", "OUTPUT DIFFERS",
                                      "OUTPUT DIFFERS", "OUTPUT DIFFERS"));
  for (const Order& order : orders_) EXPECT_NE(order.is_timed, order.sums_records);
}

TEST_F(TuneLogic, AJobThatFailsAsGivenEndsEverything) {
  EXPECT_TRUE(test::Fails(ErrorCode::kUsage, "bad flag", [&] {
    Tune([](const Options&, Outcome& outcome) {
      outcome = {.kind = Outcome::Kind::kFailed, .exit_code = 2, .failure = "bad flag"};
    });
  }));
  EXPECT_EQ(orders_.size(), 1);
}

TEST_F(TuneLogic, AnInterruptedSweepSaysThatItsAdviceIsUnconfirmed) {
  List(Knob::kSortMb, {"4"});
  const Recommendation advice = Tune([&](const Options& options, Outcome& outcome) {
    FasterWithSmallBuffers(options, outcome);
    if (orders_.size() == 9) outcome.kind = Outcome::Kind::kInterrupted;
  });
  EXPECT_EQ(orders_.size(), 9);
  EXPECT_EQ(advice.flags, "--sort-mb 4");
  EXPECT_THAT(advice.reason, HasSubstr("No rematch has confirmed"));
}

TEST_F(TuneLogic, ASearchFindsTheKnobsThatMatterAndNoOthers) {
  plan_.budget_seconds = 200;
  noise_ = 0.01;
  const Recommendation advice = Tune([](const Options& options, Outcome& outcome) {
    outcome.seconds = (options.ring_bytes == 4 << 20 ? 0.8 : 1) * (options.threads == 2 ? 0.7 : 1);
  });
  EXPECT_EQ(advice.flags, "--sort-mb 4 --threads 2");
  EXPECT_THAT(Warnings(results_), IsEmpty());
  for (const Knob idle : {Knob::kSortFactor, Knob::kSpillCodec, Knob::kCombiner}) {
    EXPECT_THAT(results_.Knobs(), Not(Contains(idle)));
  }
}

TEST_F(TuneLogic, ASearchKeepsItsBudgetAndStillConfirmsItsBest) {
  for (const double budget : {3, 10, 40, 60}) {
    plan_.budget_seconds = budget;
    const Recommendation advice = Tune(FasterWithSmallBuffers);
    EXPECT_LE(elapsed_, budget);
    if (budget < 40) {
      EXPECT_THAT(Warnings(results_), ElementsAre(HasSubstr("--time-budget")));
    } else {
      EXPECT_EQ(advice.flags, "--sort-mb 1");
      EXPECT_THAT(advice.reason, HasSubstr("In a rematch"));
    }
  }
}

TEST_F(TuneLogic, LikeHadoopTheCountsDecideAndThenTheSmallerBuffer) {
  given_.like_hadoop = true;
  const auto job = [](const Options& options, Outcome& outcome) {
    FasterWithSmallBuffers(options, outcome);
    outcome.report.stats.counters["SPILLED_RECORDS"] = options.ring_bytes < 64 << 20 ? 3000 : 2000;
  };
  EXPECT_EQ(Tune(job).flags, "--sort-mb 100");

  List(Knob::kSortMb, {"4", "64", "128"});
  List(Knob::kSortFactor, {"5", "10"});
  const Recommendation advice = Tune(job);
  EXPECT_EQ(advice.flags, "--sort-mb 64 --sort-factor 10");
  EXPECT_THAT(advice.hadoop_xml, Contains(HasSubstr("io.sort.mb</name><value>64<")));
  EXPECT_THAT(Notes(results_), Contains(HasSubstr("The times are Spillway's, not Hadoop's")));
}

}  // namespace
}  // namespace spillway::tune
