#include <csignal>
#include <list>
#include <string>

#include "history/store.h"
#include "server_test.h"

namespace spillway::test {
namespace {

using ::testing::HasSubstr;

TEST_F(ServerTest, WithoutAServerSubmitSaysHowToStartOne) {
  ExpectFailure("spillway submit -- wordcount in", 1, "start one with 'spillway serve'");
  ExpectFailure("spillway queues", 1, "no server is running");
}

TEST_F(ServerTest, NeedsNoSettingsAndRunsAJobWhereAndHowItWasSubmitted) {
  Restart();
  files_.Write("sub/in", "b a b\n");
  EXPECT_EQ(Output("cd sub; spillway submit --wait -- wordcount in -o out; cat out"),
            "1\na\t1\nb\t2\n");
  EXPECT_EQ(StatusOf("wordcount").at("counters").at("MAP_INPUT_RECORDS"), 1);
  EXPECT_EQ(Output("umask 027; X='a  $b' spillway submit -w -n mine -- sh -c 'echo \"$X\" $0; "
                   "umask' '$(c)'; spillway logs mine"),
            "2\na  $b $(c)\n0027\n");
  const Outcome failed = Try("spillway submit --wait -- spillway sort missing");
  EXPECT_EQ(failed.exit_code, 1);
  EXPECT_THAT(failed.err, HasSubstr("job 3 (sort) FAILED"));
  EXPECT_THAT(Output("spillway queues"), HasSubstr("Limits are enforced by"));
  ExpectFailure("spillway serve", 1, "a server is already running");
}

TEST_F(ServerTest, WhatCouldNeverRunIsRefusedAtOnce) {
  Serve("cores = 2\nmemory = 1G");
  files_.Write("script", "");
  ExpectFailure("spillway submit", 2, "give a job");
  ExpectFailure("spillway submit -- wordcont", 2, "is not a Spillway job");
  ExpectFailure("spillway submit -- ./script", 2, "is not executable");
  ExpectFailure("spillway submit --queue none -- true", 2, "jobs can go to default");
  ExpectFailure("spillway submit --cores 3 -- true", 2, "at most 2 cores");
  ExpectFailure("spillway submit -- sort --memory 2G in", 2, "1.0 GiB of memory");
  ExpectFailure("spillway submit --view-acl 'a b c' -- true", 2, "an ACL is like");
  EXPECT_TRUE(JsonOf("spillway jobs").empty());
}

TEST_F(ServerTest, ARunningJobShrinksAndGrowsAndItsResultIsRight) {
  Serve("cores = 4\n[queue a]\n[queue b]\nweight = 3");
  Output("mkfifo a.in b.in; seq 30000 | awk '{print $1 % 977, $1 % 13}' > data");
  const auto has_workers = [&](const std::string& id, int count) {
    return Eventually([&] {
      const auto live = StatusOf(id).at("live");
      return !live.is_null() && live.at("cores") == count && live.at("workers") == count;
    });
  };
  const std::string first = Submit("-q a -- wordcount --split-size 64K a.in -o a.out");
  Shell feeder(files_.path(),
               "until [ -e enough ]; do cat data; echo data >> fed; sleep 0.05; done > a.in");
  ASSERT_TRUE(has_workers(first, 4));
  const std::string second = Submit("-q b -- sort b.in -o b.out");
  ASSERT_TRUE(has_workers(first, 1));
  EXPECT_EQ(JsonOf("spillway queues").at("queues").at(2).at("cores"), 3);
  Output("cat data > b.in; spillway wait " + second + " && sort data | cmp - b.out");
  ASSERT_TRUE(has_workers(first, 4));
  Output("touch enough; spillway wait " + first +
         " && cat $(cat fed) | spillway wordcount | cmp - a.out");
}

TEST_F(ServerTest, OtherProgramsAreHeldToTheirCpus) {
  if (Output("nproc") == "1\n") GTEST_SKIP() << "needs two CPUs";
  Serve("cores = 2");
  Submit("-- sh -c 'while :; do nproc > new; mv new count; sleep 0.02; done'");
  const auto has = [&](const char* count) {
    return Appears("count") && Eventually([&] { return files_.Read("count") == count; });
  };
  EXPECT_TRUE(has("2\n"));
  const std::string other = Submit("-- sleep 1000");
  EXPECT_TRUE(has("1\n"));
  Output("spillway kill " + other);
  EXPECT_TRUE(has("2\n"));
}

// The kernel's part is left out: these are plain files.
TEST_F(ServerTest, UnderACgroupEachJobGetsOneWithItsLimits) {
  files_.Write("tree/cgroup.type", "domain\n");
  files_.Write("tree/cgroup.controllers", "cpuset cpu io memory\n");
  home_.Write("spillway.ini", "[server]\ncores = 4\ncgroup = " + files_ / "tree");
  Restart();
  EXPECT_THAT(Output("spillway queues"), HasSubstr("by cgroup v2"));
  Submit("--memory 128M -- sh -c '" + Gated("a") + "; exit 1'");
  ASSERT_TRUE(Appears("a.runs"));
  EXPECT_EQ(files_.Read("tree/cgroup.subtree_control"), "+cpu +memory");
  EXPECT_EQ(files_.Read("tree/job-1.1/cpu.max"), "400000 100000");
  EXPECT_EQ(files_.Read("tree/job-1.1/memory.max"), std::to_string(160 << 20));
  EXPECT_EQ(files_.Read("tree/job-1.1/cgroup.procs"), "0");
  Submit("--cores 1 -- sleep 1000");
  EXPECT_TRUE(Eventually([&] { return files_.Read("tree/job-1.1/cpu.max") == "300000 100000"; }));
  files_.Write("tree/job-1.1/memory.events", "oom 1\noom_kill 1\n");
  EXPECT_THAT(Try("touch a.go; spillway wait 1").err,
              HasSubstr("more than its 128.0 MiB of memory"));
}

TEST_F(ServerTest, StatusSaysWhyAJobWaits) {
  Serve("cores = 4\nmemory = 1G");
  Submit("--memory 800M -- sh -c '" + Gated("a") + "'");
  const std::string second = Submit("--memory 800M -- true");
  const std::string killed = Submit("--memory 800M -- touch ran");
  EXPECT_THAT(Output("spillway status " + second), HasSubstr("it needs 800.0 MiB of memory"));
  Output("spillway kill " + killed + "; touch a.go; spillway wait " + second + "; test ! -e ran");
}

TEST_F(ServerTest, AJobThatGivesUpItsMemoryRunsAgainLater) {
  Serve("cores = 4\nmemory = 1G\n[queue a]\n[queue b]\npreempt-after = 1s");
  const std::string large = Submit("-q a --memory 1G -- sh -c '" + Gated("a") + "'");
  ASSERT_TRUE(Appears("a.runs"));
  Submit("-q b --memory 100M --wait -- touch a.go");
  Output("spillway wait " + large);
  EXPECT_EQ(files_.Read("a.runs"), "x\nx\n");
  EXPECT_EQ(StatusOf(large).at("attempts"), 2);
}

TEST_F(ServerTest, ABadFileLeavesTheOldSettingsInForce) {
  const std::string server = "[server]\ncgroup = off\n";
  Serve("[queue a]\nmax-running = 0");
  const std::string id = Submit("-q a -- true");
  home_.Write("spillway.ini", server + "[queue a]\n[queue b]\nweight = heavy\n");
  ExpectFailure("spillway queues --reload", 2, "spillway.ini:5");
  home_.Write("spillway.ini", server + "[queue b]\n");
  ExpectFailure("spillway queues --reload", 2, "queue a has to stay");
  ExpectFailure("spillway submit -q b -- true", 2, "there is no queue");
  EXPECT_EQ(StatusOf(id).at("state"), "PREP");

  home_.Write("spillway.ini", server + "[queue a]\n[queue b]\n");
  server_->Send(SIGHUP);
  Output("spillway wait " + id + " && spillway submit -w -q b -- true");
}

TEST_F(ServerTest, ADrainingOrFullQueueTakesNoJobsButFinishesItsOwn) {
  Serve("cores = 1\n[queue a.x]\n[queue b]\nmax-jobs = 1");
  Submit("-q x -- sh -c '" + Gated("a") + "'");
  ASSERT_TRUE(Appears("a.runs"));
  const std::string waiting = Submit("-q x -- true");
  EXPECT_THAT(Output("spillway queues --drain a"), HasSubstr("draining"));
  Restart();
  ExpectFailure("spillway submit -q x -- true", 1, "is draining");
  const std::string filler = Submit("-q b -- sleep 1000");
  ExpectFailure("spillway submit -q b -- true", 1, "is full");
  Output("spillway kill " + filler + "; touch a.go; spillway wait " + waiting +
         " && spillway queues --open a && spillway submit -q x -- true");
}

TEST_F(ServerTest, JobsOutliveAKilledServerAndStillCountAfterIt) {
  Serve("cores = 2");
  for (const std::string name : {"a", "b", "c", "d"})
    Submit("-n " + name + " --cores 1 -- sh -c '" + Gated(name) + "'");
  ASSERT_TRUE(Appears("a.runs") && Appears("b.runs"));
  server_.reset();
  Output("touch a.go; spillway wait a");
  EXPECT_EQ(StatusOf("c").at("waits_for"), "the server is not running");
  Restart();
  ASSERT_TRUE(Appears("c.runs"));
  EXPECT_EQ(StatusOf("d").at("state"), "PREP");
  EXPECT_EQ(Output("touch b.go c.go d.go; spillway wait b c d; cat ?.runs"), "x\nx\nx\nx\n");
}

TEST_F(ServerTest, EachOfManyJobsRunsOnceThoughTheServerIsKilledMeanwhile) {
  constexpr int kClients = 4;
  constexpr int kJobsEach = 12;
  Serve();
  files_.Write("ran", "");
  std::list<Shell> clients;
  for (int client = 0; client < kClients; ++client) {
    clients.emplace_back(files_.path(),
                         "for i in $(seq " + std::to_string(kJobsEach) +
                             "); do until spillway submit -- sh -c 'echo $SPILLWAY_JOB_ID >> ran'; "
                             "do sleep 0.02; done; done >> ids");
  }
  for (const std::size_t ran : {4, 12, 20}) {
    ASSERT_TRUE(Eventually([&] { return Split(files_.Read("ran")).size() >= ran; }));
    Restart();
  }
  for (Shell& client : clients) client.Wait();
  Output("spillway wait $(cat ids) && diff <(sort ids) <(sort ran)");
  EXPECT_EQ(Output("sort -u ids | wc -l"), std::to_string(kClients * kJobsEach) + '\n');
  EXPECT_EQ(JsonOf("spillway jobs --all").size(), kClients * kJobsEach);
}

TEST_F(ServerTest, AWorkflowHoldsNoSlotOutlivesTheServerAndResumes) {
  Serve("cores = 1\n[queue etl]\nmax-running = 1");
  WriteWorkflow("app",
                {{"first", Gated("first")}, {"second", "test -n \"$WORD\" && echo $WORD > said"}});
  const std::string id = Submit("-- app");
  ASSERT_TRUE(Appears("first.runs"));
  EXPECT_THAT(Try("spillway submit --wait -- app").err, HasSubstr("is running already"));
  server_.reset();
  files_.Write("first.go", "");
  Restart();
  EXPECT_THAT(Try("spillway wait " + id).err, HasSubstr("it failed"));
  EXPECT_EQ(StatusOf(id + "/second").at("queue"), "etl");
  ExpectFailure("spillway submit -q etl -- workflow resume app", 2, "keeps its queue");
  EXPECT_EQ(Submit("--wait -- workflow resume app -D word=hello"), id);
  EXPECT_EQ(files_.Read("first.runs") + files_.Read("said"), "x\nhello\n");

  files_.Write("broken/workflow.xml", "<workflow-app");
  ExpectFailure("spillway submit -- workflow run broken", 2, "workflow.xml:1");
}

TEST_F(ServerTest, AScheduledPipelineThatWasMissedRunsWhenTheServerIsBack) {
  files_.Write("in", "a a\n");
  files_.Write("pipeline.joblist", "01001\twordcount\t${from}\tout\n");
  files_.Write("pipeline.ini", "start-time = 02:30\n");
  Serve("[schedule nightly]\ntime-zone = UTC\nworkflow = " + files_ / "pipeline.joblist" +
        "\nproperties = " + files_.Write("night.properties", "from=in"));
  ASSERT_TRUE(Eventually([&] { return !JsonOf("spillway queues").at("schedules").empty(); }));
  EXPECT_THAT(JsonOf("spillway queues").at("schedules").at(0).at("next").get<std::string>(),
              HasSubstr("T02:30:00"));
  server_.reset();
  history::Store(history::Home(home_.path()))
      .database()
      .Run("UPDATE schedules SET handled_until = handled_until - ?",
           {std::int64_t{3} * 86'400 * kNanosPerSecond});
  Restart();
  ASSERT_TRUE(Eventually([&] { return Try("spillway wait nightly").exit_code == 0; }));
  EXPECT_EQ(Parts("out"), std::vector<std::string>{"a\t2\n"});
  EXPECT_THAT(StatusOf("nightly").at("settings").at("scheduledTime").get<std::string>(),
              HasSubstr("T02:30:00"));
}

}  // namespace
}  // namespace spillway::test
