// jobs, status, logs, wait and kill, on the steps of real workflows.
#include <csignal>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>

#include "home_test.h"
#include "terminal.h"

namespace spillway::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class CommandsTest : public HomeTest {
 protected:
  // A workflow called "night", whose one step is called 01001.
  void WriteStep(const std::string& script) const {
    files_.Write("step.sh", script);
    files_.Write("night.joblist", "01001\tsh\t-\t-\tstep.sh");
  }

  std::unique_ptr<Shell> Start() const {
    return std::make_unique<Shell>(files_.path(), "exec " + run_);
  }

  // Whether the process whose id is in that file ends. Nothing may reap it in a container.
  bool Ends(const std::string& name) const {
    const std::string path = "/proc/" + Split(files_.Read(name)).front() + "/stat";
    return Eventually([&] {
      std::string status;
      return !std::getline(std::ifstream(path), status) || status.contains(") Z ");
    });
  }

  const std::string run_ = "spillway workflow run night.joblist";
  const std::string family_ =
      "sleep 600 & echo $! > child; echo $$ > step; echo $PPID > supervisor; touch started; wait";
};

TEST_F(CommandsTest, AnEmptyHistoryListsNothingAndKnowsNobody) {
  EXPECT_EQ(Output("spillway jobs --json"), "[]\n");
  for (const std::string command : {"status", "logs", "wait", "kill"}) {
    ExpectFailure("spillway " + command + " 7", 1, "there is no job or workflow 7");
    ExpectFailure("spillway " + command, 2, "give an id or a name");
  }
  ExpectFailure("spillway jobs --state lost", 2, "one of PREP");
}

TEST_F(CommandsTest, PlainJobsLeaveNothingInTheHome) {
  Output("echo a | spillway wordcount");
  EXPECT_THAT(home_.List(), ElementsAre());
}

TEST_F(CommandsTest, AFinishedRunIsOnRecordWithItsFigures) {
  const std::string definition = "01001\twordcount\tin\tout\n01002\tfalse\t-\t-\n";
  files_.Write("in", "a b\nb\n");
  files_.Write("night.joblist", definition);
  EXPECT_EQ(Try(run_ + " -D key=value").exit_code, 1);

  const auto entries = JsonOf("spillway jobs");
  ASSERT_EQ(entries.size(), 3U);
  EXPECT_EQ(entries[0].at("name"), "01002");
  EXPECT_EQ(entries[0].at("exit_code"), 1);
  EXPECT_EQ(entries[1].at("parent"), 1);
  EXPECT_EQ(entries[1].at("input_bytes"), 6);
  EXPECT_EQ(entries[2].at("user"), Split(Output("id -un")).front());
  EXPECT_LE(entries[1].at("started"), entries[1].at("ended"));
  EXPECT_EQ(JsonOf("spillway jobs --state failed --no-steps").size(), 1U);
  EXPECT_EQ(JsonOf("spillway jobs --name 01001,night -n 1").at(0).at("id"), 2);
  EXPECT_THAT(Output("spillway jobs"), HasSubstr("01001  step of 1  SUCCEEDED"));

  const auto workflow = StatusOf("night");
  EXPECT_EQ(workflow.at("definition"), definition);
  EXPECT_EQ(workflow.at("settings").at("key"), "value");
  EXPECT_EQ(workflow.at("counters").at("MAP_OUTPUT_RECORDS"), 3);
  EXPECT_EQ(workflow.at("nodes").at(1).at("state"), "ERROR");
  EXPECT_FALSE(StatusOf("night/01001").at("settings").empty());
  EXPECT_THAT(Output("spillway status 2"), HasSubstr("MAP_INPUT_RECORDS"));

  EXPECT_EQ(JsonOf("spillway wait 2").at("state"), "SUCCEEDED");
  ExpectFailure("spillway wait 2 3", 1, "job 3 (01002) FAILED: exit code 1");
  EXPECT_THAT(Try("spillway kill 2").err, HasSubstr("too late"));
}

TEST_F(CommandsTest, LogsKeepTheStreamsAndTheAttemptsApart) {
  WriteStep("echo out$SPILLWAY_ATTEMPT; echo err >&2; [ $SPILLWAY_ATTEMPT = 2 ]");
  files_.Write("night.ini", "retries = 1\nretry-interval = 0s");
  Output(run_);
  const Outcome last = Try("spillway logs night/01001");
  EXPECT_EQ(last.out, "out2\n");
  EXPECT_EQ(last.err, "err\n");
  EXPECT_EQ(Try("spillway logs 2 --attempt 1").out, "out1\n");
  EXPECT_EQ(Try("spillway logs night").out, "out1\nout2\n");
  EXPECT_EQ(JsonOf("spillway logs 2").at(1).at("stdout"), "out2\n");
  ExpectFailure("spillway logs 2 --attempt 3", 2, "no attempt 3");
}

TEST_F(CommandsTest, WaitAndFollowLastUntilTheEnd) {
  WriteStep("echo early; touch started; until [ -e go ]; do sleep 0.02; done; echo late");
  const auto workflow = Start();
  ASSERT_TRUE(Appears("started"));
  ExpectFailure("spillway wait night --timeout 10ms", 1, "the time is up");
  Shell waiter(files_.path(), "spillway wait night --json");
  Shell follower(files_.path(), "spillway logs -f 2 | (read -r line; touch go; echo $line; cat)");
  EXPECT_EQ(follower.Wait().out, "early\nlate\n");
  EXPECT_EQ(nlohmann::json::parse(waiter.Wait().out).at("state"), "SUCCEEDED");
  EXPECT_EQ(workflow->Wait().exit_code, 0);
}

TEST_F(CommandsTest, StatusShowsARunningJobsProgressTasksAndCounters) {
  // Thousands of splits, of which it is killed after a few.
  Output("yes line | head -20000 > in || true");
  files_.Write("map.sh", "sleep 0.15; cat");
  files_.Write("night.joblist", "01001\tstreaming\tin\tout\t-mapper 'sh map.sh' --split-size 20");
  const Shell workflow(files_.path(), "exec " + run_ + " -j 2");
  nlohmann::json status;
  ASSERT_TRUE(Eventually([&] {
    status = nlohmann::json::parse(Try("spillway status 2 --json").out, nullptr, false);
    return status.is_object() && status["live"].is_object() &&
           status["live"]["finished_tasks"] >= 1 && status["live"]["running_tasks"] >= 1;
  })) << status;
  EXPECT_EQ(status.at("live").at("total_bytes"), 100'000);
  EXPECT_GT(status.at("live").at("done_bytes"), 0);
  EXPECT_GE(status.at("counters").at("MAP_INPUT_RECORDS"), 1);
  EXPECT_THAT(Output("spillway status 2"), HasSubstr(" finished, 0 failed"));
  EXPECT_THAT(StatusOf("night").at("nodes").at(0).at("live").at("progress"), HasSubstr("map"));
  Output("spillway kill night");
}

TEST_F(CommandsTest, KillStopsAWorkflowWithAllThatItStarted) {
  WriteStep("setsid sleep 600 & echo $! > stray; " + family_);
  const auto workflow = Start();
  ASSERT_TRUE(Appears("started"));
  EXPECT_EQ(JsonOf("spillway kill night").at("state"), "KILLED");
  EXPECT_EQ(StatusOf("2").at("state"), "KILLED");
  EXPECT_EQ(workflow->Wait().exit_code, 1);
  for (const char* process : {"step", "child", "stray"}) EXPECT_TRUE(Ends(process)) << process;
}

TEST_F(CommandsTest, AStepThatIsKilledIsNotRetried) {
  WriteStep(family_);
  files_.Write("night.ini", "retries = 5\nretry-interval = 0s");
  const auto workflow = Start();
  ASSERT_TRUE(Appears("started"));
  EXPECT_EQ(JsonOf("spillway kill night/01001").at("attempts"), 1);
  EXPECT_THAT(workflow->Wait().err, HasSubstr("FAILED: 01001: it was killed"));
}

TEST_F(CommandsTest, SigkillOfTheWorkflowLeavesNoOrphans) {
  WriteStep("setsid sleep 600 & echo $! > stray; " + family_);
  const auto workflow = Start();
  ASSERT_TRUE(Appears("started"));
  workflow->Send(SIGKILL);
  for (const char* process : {"step", "child", "stray", "supervisor"}) {
    EXPECT_TRUE(Ends(process)) << process;
  }
  EXPECT_EQ(StatusOf("night").at("state"), "FAILED");
  EXPECT_EQ(StatusOf("night").at("nodes").at(0).at("state"), "KILLED");
  EXPECT_THAT(home_.List("running"), ElementsAre());
}

TEST_F(CommandsTest, SigkillOfASupervisorTakesItsJobsGroupAlong) {
  WriteStep(family_);
  const auto workflow = Start();
  ASSERT_TRUE(Appears("started"));
  Output("kill -KILL $(cat supervisor)");
  for (const char* process : {"step", "child"}) EXPECT_TRUE(Ends(process)) << process;
  EXPECT_THAT(workflow->Wait().err, HasSubstr("its process was killed"));
}

TEST_F(CommandsTest, TerminalEscapesInNamesAndMessagesStayText) {
  WriteStep(R"(printf '\033]0;out\007\n'; printf '\033[2J\302\233\377\n' >&2; exit 1)");
  files_.Write("night.ini", "name = a\x1b[31m");
  Terminal terminal;
  const Outcome piped = Try(run_ +
                            "; spillway jobs; spillway status 1; spillway status 2; "
                            "spillway status 2 --json; spillway wait 1; spillway kill 1; "
                            "spillway logs 1 &> " +
                            terminal.path());
  for (const std::string& text : {piped.out, piped.err, terminal.Screen()}) {
    EXPECT_THAT(text, HasSubstr("\\x1b[2J"));
    EXPECT_THAT(text, Not(HasSubstr("\x1b")));
    EXPECT_THAT(text, Not(HasSubstr("\xc2\x9b")));
  }
  EXPECT_EQ(JsonOf("spillway jobs").at(1).at("name"), "a\x1b[31m");
}

TEST_F(CommandsTest, KeepForSaysHowLongEntriesLast) {
  WriteStep("echo text");
  Output(run_ + " && " + run_);
  EXPECT_EQ(JsonOf("spillway jobs").size(), 4U);
  home_.Write("spillway.ini", "[history]\nkeep-for = soon");
  ExpectFailure(run_, 2, "spillway.ini:2: ");
  home_.Write("spillway.ini", "[history]\nkeep-for = 0s");
  Output(run_);
  EXPECT_EQ(JsonOf("spillway jobs").size(), 2U);
  EXPECT_THAT(home_.List("logs"), ElementsAre("6.1.out"));
}

}  // namespace
}  // namespace spillway::test
