// Streaming commands that misbehave, and the files that they are given.
#include <csignal>
#include <string>

#include "program_test.h"

namespace spillway::test {
namespace {

using ::testing::HasSubstr;

class StreamingChildren : public ProgramTest {
 protected:
  StreamingChildren() { Output("seq 300000 >in; echo x >small; mkdir temp"); }

  // Makes the script the job's mapper or reducer.
  std::string Job(const std::string& script, const std::string& flags = "",
                  const std::string& role = "-mapper") {
    files_.Write("script", script);
    return "spillway streaming --temp-dir temp -input in " + role + " 'bash " + files_ / "script" +
           "' " + flags;
  }

  std::string FailureOf(const std::string& job) {
    const Outcome outcome = Try(job + " -output out");
    EXPECT_EQ(outcome.exit_code, 1) << job;
    EXPECT_EQ(Output("ls -A temp; test ! -e out"), "");
    return outcome.err;
  }

  // Starts a process that leaves its group and its parent, and notes its number.
  std::string Daemon() const {
    return "(setsid sleep 1000 & echo $! >>" + files_ / "daemons" + "); ";
  }

  std::string LivingDaemons() const {
    return Output(
        "test -s daemons && for number in $(cat daemons); do if test -e /proc/$number; then echo "
        "$number; fi; done");
  }
};

TEST_F(StreamingChildren, NoOrderOfReadsAndWritesDeadlocks) {
  const std::string script =
      "seq 100000 >&2; yes '' | head -n 900000; cat >/dev/null; seq 100000 >&2";
  for (const std::string role : {"-mapper", "-reducer", "-combiner"}) {
    // With this buffer there is one run to combine.
    EXPECT_EQ(Output(Job(script, "--sort-mb 32", role) + " | wc -l"), "900000\n");
  }
}

TEST_F(StreamingChildren, AFailureShowsTheCommandItsSplitAndTheEndOfItsErrors) {
  const std::string message = FailureOf(
      Job(R"(echo reporter:status:busy >&2; seq 100000 >&2; printf 'the \033end' >&2; exit 3)"));
  EXPECT_THAT(message, HasSubstr("the mapper \"bash " + files_ / "script" +
                                 "\" on in from byte 0 exited with 3"));
  EXPECT_THAT(message, HasSubstr("its status was \"busy\""));
  EXPECT_THAT(message, ::testing::EndsWith("  100000\n  the \\x1bend\n"));
  EXPECT_LT(message.size(), 1000);
  EXPECT_THAT(FailureOf(Job("kill -9 0", "", "-reducer")),
              HasSubstr("on part 0 was killed by signal 9"));
  EXPECT_EQ(Output(Job("wc -l; exit 3", "-D stream.non.zero.exit.is.failure=false")), "300000\t\n");
  files_.Write("dos", "#!/bin/sh\r\ncat\r\n");
  EXPECT_THAT(FailureOf("spillway streaming -input in -file dos -mapper $PWD/dos -D "
                        "stream.non.zero.exit.is.failure=false"),
              HasSubstr("CRLF"));
}

TEST_F(StreamingChildren, InputThatIsLeftUnreadFailsTheTaskUnlessItFitsAPipe) {
  EXPECT_THAT(FailureOf(Job("head -n 1")), HasSubstr("ended before it had read its input"));
  EXPECT_EQ(Output("spillway streaming -input small -mapper 'echo hi'"), "hi\t\n");
}

TEST_F(StreamingChildren, SilenceEndsATaskAndAReportDoesNot) {
  for (const std::string script :
       {"sleep 1000", "cat; sleep 1000", "exec <&- >&- 2>&-; sleep 1000", "yes >&2"}) {
    EXPECT_THAT(FailureOf(Job(script, "-D mapred.task.timeout=200")),
                HasSubstr("nor reported for 0.2 s"));
  }
  EXPECT_EQ(Output(Job("for i in {1..25}; do echo reporter:status:on >&2; sleep 0.1; done; wc -l",
                       "-D mapred.task.timeout=2000")),
            "300000\t\n");
}

TEST_F(StreamingChildren, AnEndlessLineIsRefused) {
  EXPECT_THAT(FailureOf(Job("cat /dev/zero", "--memory 48M")), HasSubstr("record size limit"));
}

TEST_F(StreamingChildren, OneFailureStopsTheOthers) {
  EXPECT_THAT(FailureOf(Job("test $mapreduce_task_partition = 0 && sleep 1000; exit 7",
                            "-j 2 --split-size 1M")),
              HasSubstr("exited with 7"));
}

TEST_F(StreamingChildren, OnlyTheAttemptThatSucceedsCounts) {
  const std::string script =
      "wc -l; echo reporter:counter:My,tries,1 >&2; [[ $mapreduce_task_attempt_id == *_2 ]]";
  for (const std::string role : {"map", "reduce"}) {
    const std::string flag = role == "map" ? "-mapper" : "-reducer";
    EXPECT_EQ(Output(Job(script, "--stats stats -D mapreduce." + role + ".maxattempts=3", flag)),
              "300000\t\n");
    EXPECT_THAT(files_.Read("stats"), HasSubstr("\"My.tries\": 1"));
    EXPECT_THAT(FailureOf(Job(script, "--max-attempts 2", flag)),
                HasSubstr("(attempt 2) exited with 1"));
  }
}

TEST_F(StreamingChildren, CountersAddUpAndOtherLinesShowOnRequest) {
  const std::string script =
      "cat >/dev/null; printf '%s\\n' reporter:counter:G,a\\ b,{5,-2,x,y} hello >&2";
  const Outcome outcome = Try(Job(script, "--stats stats --split-size 1M"));
  EXPECT_THAT(files_.Read("stats"), HasSubstr("\"G.a b\": 6"));
  EXPECT_EQ(
      outcome.err,
      "spillway streaming: the mapper reported a counter that is not GROUP,NAME,NUMBER: G,a b,x\n");
  EXPECT_THAT(
      Try(Job(script, "-verbose")).err,
      ::testing::AllOf(HasSubstr("mapper on in from byte 0: hello\n"), HasSubstr("G.a b=3\n")));
}

TEST_F(StreamingChildren, NoneOutlivesItsTask) {
  const Outcome outcome =
      Try(Job(Daemon() + "while echo reporter:status:on >&2; do sleep 0.1; done & wc -l"));
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_EQ(outcome.out, "300000\t\n");
  EXPECT_THAT(outcome.err, HasSubstr("left behind a process that held its output open"));
  FailureOf(Job(Daemon() + "false"));
  EXPECT_EQ(LivingDaemons(), "");
}

TEST_F(StreamingChildren, OrphansAreReapedWhileItRuns) {
  EXPECT_EQ(
      Output(
          Job("orphan=$(true & echo $!); while test -e /proc/$orphan; do sleep 0.01; done; wc -l")),
      "300000\t\n");
}

TEST_F(StreamingChildren, ASettingThatIsTooLongIsLeftOutOfTheEnvironment) {
  EXPECT_EQ(Output(Job("cat >/dev/null; echo ${#a} ${#b}",
                       "-D \"a=$(printf %100000s x)\" -D 'b=${a}${a}'")),
            "100000 0\t\n");
}

TEST_F(StreamingChildren, NoneOutlivesAJobThatIsStoppedOrKilled) {
  for (const int signal_number : {SIGINT, SIGTERM, SIGKILL}) {
    Output("rm -f daemons");
    Shell job(files_.path(), "exec " + Job("trap '' INT TERM; " + Daemon() + "sleep 1000",
                                           "-files small -output out"));
    Output("until test -s daemons; do sleep 0.01; done");
    job.Send(signal_number);
    EXPECT_EQ(job.Wait().signal, signal_number);
    Output("while test -n \"$(ls -A temp)\"; do sleep 0.01; done; test ! -e out");
    EXPECT_EQ(LivingDaemons(), "");
  }
}

TEST_F(StreamingChildren, EachTaskHasItsOwnFolderWithCopies) {
  Output(
      "mkdir -p tree/sub; echo y >tree/sub/y; tar czf tree.tgz -C tree .; echo 'cat >/dev/null; "
      "cat \"$@\"' >tree/run; tar cf tools.tar tree");
  EXPECT_EQ(Output(Job("cat >/dev/null; set -C; : >mine; cat alias tree/sub/y; echo more >>other",
                       "-j 2 --split-size 1M -files small#alias,tree,small#other")),
            "x\t\nx\t\ny\t\ny\t\n");
  EXPECT_EQ(Output("spillway streaming --temp-dir temp -input small -archives tree.tgz,tools.tar#t "
                   "-mapper 't/tree/run tree.tgz/sub/y'"),
            "y\t\n");
  EXPECT_EQ(Output("cat small; ls -A temp"), "x\n");
  EXPECT_THAT(FailureOf(Job("cat", "-files absent")), HasSubstr("shipping absent"));
  ExpectFailure(Job("cat", "-files small#../x"), 2, "plain name");
  ExpectFailure(Job("cat", "-files small,in#small"), 2, "two shipped files");
}

TEST_F(StreamingChildren, AnArchiveStaysInItsFolder) {
  const std::string outside = files_ / "outside";
  Output("mkdir outside; ln -s " + outside + " link; mkfifo fifo; cp small first; ln first second");
  const std::string tar = "tar cPf bad.tar ";
  for (const std::string& command :
       {tar + "--transform 's|small|../../../../outside/x|' small",
        tar + "--transform 's|small|" + outside + "/x|' small",
        tar + "--transform 's|small|link/x|' link small",
        tar + "--transform 's|first|" + files_ / "small" + "|RS' first second",
        tar + "--transform 's|first|link/../small|RS' link first second", tar + "fifo",
        std::string("seq 1000 >bad.tar")}) {
    Output(command);
    EXPECT_THAT(FailureOf(Job("cat", "-archives bad.tar")), HasSubstr("unpacking bad.tar"))
        << command;
    EXPECT_EQ(Output("ls -A outside; stat -c %h small"), "1\n");
  }
}

}  // namespace
}  // namespace spillway::test
