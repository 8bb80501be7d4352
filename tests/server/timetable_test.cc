#include "server/timetable.h"

#include <ctime>
#include <optional>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <spillway/error.h>

#include "scratch_directory.h"

namespace spillway::server {
namespace {

using ::testing::ElementsAre;

// Like "2027-01-31 23:59", in UTC.
Instant Utc(const char* text) {
  std::tm fields{};
  EXPECT_NE(strptime(text, "%Y-%m-%d %H:%M", &fields), nullptr);
  return timegm(&fields) * kNanosPerSecond;
}

TEST(CronTest, FindsTheNextDueTime) {
  const auto next = [](const char* cron, const char* after) {
    return Cron(cron).NextAfter(Utc(after), TimeZone());
  };
  EXPECT_EQ(next("30 2 * * *", "2027-01-01 02:30"), Utc("2027-01-02 02:30"));
  EXPECT_EQ(next("*/20 8-9 * * *", "2027-01-01 08:41"), Utc("2027-01-01 09:00"));
  EXPECT_EQ(next("0 0 * * MON-fri", "2027-01-01 00:00"), Utc("2027-01-04 00:00"));
  EXPECT_EQ(next("0 0 * * 7", "2027-01-01 00:00"), Utc("2027-01-03 00:00"));
  EXPECT_EQ(next("0 0 15 * tue", "2027-01-12 00:00"), Utc("2027-01-15 00:00"));
  EXPECT_EQ(next("0 0 29 feb *", "2027-01-01 00:00"), Utc("2028-02-29 00:00"));
  EXPECT_EQ(next("@Monthly", "2027-12-01 00:00"), Utc("2028-01-01 00:00"));
  for (const char* wrong : {"", "* * * *", "0 24 * * *", "5-1 * * * *", "*/0 * * * *", "0 0 30 2 *",
                            "0 0 * * funday"}) {
    EXPECT_THROW(Cron{wrong}, Error) << wrong;
  }
}

TEST(CronTest, ADailyTimeIsDueOnceOnTheNightsWhenClocksChange) {
  const Cron cron("30 2 * * *");
  const TimeZone berlin("Europe/Berlin");
  EXPECT_EQ(cron.NextAfter(Utc("2027-03-27 12:00"), berlin), Utc("2027-03-28 01:00"));
  EXPECT_EQ(cron.NextAfter(Utc("2027-03-28 01:00"), berlin), Utc("2027-03-29 00:30"));
  EXPECT_EQ(cron.NextAfter(Utc("2027-10-30 12:00"), berlin), Utc("2027-10-31 00:30"));
  EXPECT_EQ(cron.NextAfter(Utc("2027-10-31 00:30"), berlin), Utc("2027-11-01 01:30"));
}

class TimetableTest : public ::testing::Test {
 protected:
  TimetableTest() { Restart(); }

  void Restart() {
    timetable_.emplace(
        store_.home(),
        Timetable::Actions{[this](const ScheduleSettings&, Instant due) {
                             started_.push_back(due);
                             return last_ = store_.Add({});
                           },
                           [this](const ScheduleSettings&) { return Cron(start_time_); }});
  }
  void Tick(const char* time) { timetable_->Tick({schedule_}, Utc(time)); }
  void EndTheRun() { store_.EndWaiting(last_, history::State::kSucceeded, ""); }

  test::ScratchDirectory home_;
  history::Store store_{history::Home(home_.path())};
  ScheduleSettings schedule_{.name = "nightly", .zone = TimeZone()};
  std::string start_time_ = "0 2 * * *";
  std::optional<Timetable> timetable_;
  std::vector<Instant> started_;
  history::Id last_ = 0;
};

TEST_F(TimetableTest, ADueTimeRunsOnceThroughRestartsAndAClockSetBack) {
  Tick("2027-01-01 01:59");
  Tick("2027-01-01 02:00");
  EndTheRun();
  Tick("2027-01-01 02:00");
  Restart();
  Tick("2027-01-01 01:58");
  Tick("2027-01-01 02:01");
  EXPECT_THAT(started_, ElementsAre(Utc("2027-01-01 02:00")));
  EXPECT_EQ(timetable_->Views().at(0).next, Utc("2027-01-02 02:00"));
}

TEST_F(TimetableTest, ARunIsSkippedWhileTheLastGoesOn) {
  Tick("2027-01-01 01:00");
  Tick("2027-01-01 02:00");
  Restart();
  Tick("2027-01-02 02:00");
  EXPECT_THAT(timetable_->Views().at(0).trouble, ::testing::HasSubstr("workflow 1 had not ended"));
  EndTheRun();
  Tick("2027-01-02 03:00");
  Tick("2027-01-03 02:00");
  EXPECT_THAT(started_, ElementsAre(Utc("2027-01-01 02:00"), Utc("2027-01-03 02:00")));
}

TEST_F(TimetableTest, OfTheRunsMissedWhileDownTheLatestIsMadeUpUnlessThatIsOff) {
  Tick("2027-01-01 03:00");
  Restart();
  Tick("2027-01-04 09:00");
  EndTheRun();
  schedule_.makes_up_missed = false;
  Restart();
  Tick("2027-01-06 09:00");
  EXPECT_THAT(started_, ElementsAre(Utc("2027-01-04 02:00")));
}

TEST_F(TimetableTest, APipelinesOwnStartTimeIsReadAfresh) {
  Tick("2027-01-01 01:00");
  start_time_ = "30 1 * * *";
  Tick("2027-01-01 01:30");
  EndTheRun();
  Tick("2027-01-01 02:00");
  EXPECT_THAT(started_, ElementsAre(Utc("2027-01-01 01:30")));
}

}  // namespace
}  // namespace spillway::server
