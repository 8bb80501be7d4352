// How the program treats its surroundings: files, pipes, signals and terminals.
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <map>
#include <string>

#include "long_tests.h"
#include "program/progress_display.h"
#include "program_test.h"
#include "terminal.h"

namespace spillway::test {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class Process : public ProgramTest {
 protected:
  Process() { Output("seq 50000 >numbers; printf 'b\\na\\n' >text; printf earlier >out"); }

  void ExpectFailureThatKeepsOutput(const std::string& script, const std::string& cause) const {
    ExpectFailure(script + " -o out", 1, cause);
    EXPECT_EQ(files_.Read("out"), "earlier");
    ExpectFailure(script + " --output-dir parts --stats stats.json", 1, cause);
  }

  // Returns once the job that reads the FIFO is under way: this is more than a pipe holds.
  std::ofstream Feed(const std::string& fifo) const {
    std::ofstream feed(files_ / fifo);
    for (int line = 0; line < 2048; ++line) feed << std::string(1023, 'x') << '\n';
    feed.flush();
    return feed;
  }
};

TEST_F(Process, AMissingPathIsNamed) {
  ExpectFailureThatKeepsOutput("spillway sort text missing", "missing: No such file or directory");
  ExpectFailureThatKeepsOutput("spillway wordcount '*.log'", "no file matches *.log");
  ExpectFailureThatKeepsOutput("spillway sort text --spill always --temp-dir missing", "missing");
  ExpectFailure("spillway sort text -o missing/out", 1, "missing/out: No such file");
  ExpectFailure("spillway sort text -o out --stats missing/stats", 1, "missing/stats: No such");
  EXPECT_EQ(files_.Read("out"), "earlier");
}

TEST_F(Process, ANameInAMessageStaysText) {
  ExpectFailure(R"(spillway sort $'a\e]0;b\a\nc')", 1, R"(a\x1b]0;b\x07\x0ac)");
  ExpectFailure(R"(spillway $'\e[2J')", 2, R"(\x1b[2J)");
  ExpectFailure(R"(spillway sort $'--\e[2J')", 2, R"(\x1b[2J)");
}

TEST_F(Process, AnExistingOutputDirectoryIsRefused) {
  Output("spillway sort text --output-dir parts; mkdir empty");
  ExpectFailure("spillway sort numbers --output-dir parts/", 1, "parts already exists");
  ExpectFailure("spillway sort numbers --output-dir empty", 1, "empty already exists");
  ExpectFailure("spillway sort numbers -o parts", 1, "parts: Is a directory");
  EXPECT_THAT(Parts("parts"), ElementsAre("a\nb\n"));
}

TEST_F(Process, TheSmallestBudgetTakesARecordOf8MegabytesAndNamesALargerOne) {
  files_.Write("long", std::string(8 << 20, 'x') + '\n');
  Output("spillway sort --memory 48M long | cmp - long");
  files_.Write("long", "a\n" + std::string(24 << 20, 'x') + '\n');
  ExpectFailureThatKeepsOutput("spillway sort --memory 48M long", "byte 2 of long");
  ExpectFailureThatKeepsOutput("spillway wordcount --memory 48M <long", "byte 2 of standard input");
}

TEST_F(Process, AFullDiskIsNamed) {
  ExpectFailure("spillway sort numbers >/dev/full", 1, "standard output: No space left");
  ExpectFailure("spillway sort text -o /dev/full", 1, "/dev/full: No space left");
  for (const std::string arguments : {"sort --help", "--help", "--version"}) {
    ExpectFailure("spillway " + arguments + " >/dev/full", 1, "standard output: No space left");
  }
  // A limit on file sizes fails a write as a full disk does, and takes no privileges.
  ExpectFailureThatKeepsOutput("ulimit -f 8; spillway sort numbers", "File too large");
  ExpectFailureThatKeepsOutput("ulimit -f 8; spillway sort numbers --spill always --temp-dir .",
                               "spill");
}

TEST_F(Process, AClosedStandardStreamIsNeverMistakenForAFile) {
  ExpectFailure("spillway sort text >&-", 1, "standard output");
  ExpectFailure("spillway sort text --stats stats.json >&-", 1, "standard output");
  ExpectFailure("spillway sort -o out <&-", 1, "standard input");
  EXPECT_EQ(files_.Read("out"), "earlier");
}

TEST_F(Process, HeadEndsItSilently) {
  for (const std::string prefix : {"", "trap '' PIPE; "}) {
    const Outcome outcome = Try(prefix + "spillway sort numbers | head -n 1");
    EXPECT_EQ(outcome.exit_code, 128 + SIGPIPE);
    EXPECT_EQ(outcome.out, "1\n");
    EXPECT_EQ(outcome.err, "");
  }
}

TEST_F(Process, OutputMayReplaceAnInputAndKeepsItsMode) {
  EXPECT_EQ(Output("chmod 640 text; spillway sort -o text text text; cat text; stat -c %a text"),
            "a\na\nb\nb\n640\n");
  EXPECT_EQ(Output("spillway example clean-log -o text text; cat text"), "");
}

TEST_F(Process, OutputFollowsSymbolicLinks) {
  EXPECT_EQ(Output("ln -s out link; spillway sort -o link text; readlink link; cat out"),
            "out\na\nb\n");
  EXPECT_EQ(Output("ln -s new dangling; spillway sort -o dangling text; cat new"), "a\nb\n");
}

TEST_F(Process, FifosAndDevicesAreWrittenDirectly) {
  EXPECT_EQ(Output("mkfifo fifo; cat fifo & spillway sort -o fifo text; wait; stat -c %F fifo"),
            "a\nb\nfifo\n");
  EXPECT_EQ(Output("spillway sort -o /dev/stdout text | cat"), "a\nb\n");
}

TEST_F(Process, FilesThatLieAboutTheirSizeAreReadWhole) {
  Output("spillway sort /proc/filesystems /sys/devices/system/cpu/online > sorted");
  Output("cat /proc/filesystems /sys/devices/system/cpu/online | sort | cmp - sorted");
  EXPECT_EQ(Output("spillway sort < /proc/version"), Output("cat /proc/version"));
}

TEST_F(Process, FifosAreReadInTurnHoweverLateTheirWriters) {
  EXPECT_EQ(Output("mkfifo a b; (sleep 0.1; seq 3 > a; : > b) & spillway sort -r a b"),
            "3\n2\n1\n");
}

TEST_F(Process, ALoopOfLinksIsWalkedOnceOrNamed) {
  EXPECT_EQ(Output("mkdir in; cp text in; ln -s ../in in/again; spillway sort in"), "a\nb\n");
  Output("ln -s loop in/loop");
  ExpectFailureThatKeepsOutput("spillway sort in", "in/loop: Too many levels");
  for (const std::string flag : {"-o in/loop", "--output-dir in/loop/parts", "--stats in/loop"}) {
    ExpectFailure("spillway sort text " + flag, 1, "Too many levels");
  }
}

TEST_F(Process, AJobNeverReadsWhatItWritesIntoItsInputDirectory) {
  // Were it to, only the limit would end it.
  const std::string copy = "ulimit -f 9999; spillway filter --format fields -j 1 in ";
  Output("mkdir in; seq 300000 > in/a; cp in/a expected");
  for (const std::string output : {"> in/z", "-o in/z", "| cat > in/z"}) {
    Output(": > in/z; " + copy + output + " && cmp in/z expected && rm in/z");
  }
  Output(copy + "--output-dir in/z && cmp in/z/part-m-00000 expected");
}

TEST_F(Process, AnInputThatChangesIsReadAsItWasOrIsAnError) {
  // Once it has printed a line, the job waits for the pipe in the middle of "first".
  const auto while_changing = [](const std::string& change, const std::string& method) {
    return "spillway filter --format fields -j 1 --read " + method +
           " first second | { read -r; echo 1; " + change + "; cat; } > out";
  };
  const std::string write = "seq 600000 > first; seq 9 > second; cat first second > expected";
  for (const std::string method : {"mmap", "pread"}) {
    for (const std::string harmless :
         {"seq 9 >> first", "seq 9 >> second", "rm first", "seq 9 > new; mv new first"}) {
      Output(write + ';' + while_changing(harmless, method) + " && cmp out expected");
    }
    for (const auto& [change, cause] : std::map<std::string, std::string>{
             {": > first", "first shrank"},
             {"truncate -s -1 first", "first shrank"},
             {"seq 2 700000 > first", "first shrank or was rewritten"},
             {"truncate -s -1 second", "second shrank"},
             {"seq 100 200 > second", "second shrank or was rewritten"},
             {"rm second; seq 100 200 > second", "second"},
             {"seq 99 > new; mv new second", "second was replaced"}}) {
      Output(write);
      ExpectFailure(while_changing(change, method), 1, cause);
    }
    const Outcome deleted = Try(write + ';' + while_changing("rm second", method));
    EXPECT_EQ(deleted.exit_code, 1);
    EXPECT_THAT(deleted.err, HasSubstr("second: No such file"));
  }
}

TEST_F(Process, OfTwoJobsThatRaceForADirectoryOneWinsWhole) {
  Output("mkfifo a b");
  for (int round = 0; round < (LongTests() ? 100 : 2); ++round) {
    const std::string sort = "exec spillway sort -u --reducers 2 --output-dir new/parts ";
    std::array<Shell, 2> jobs = {Shell(files_.path(), sort + "<a"),
                                 Shell(files_.path(), sort + "<b")};
    {
      std::array feeds = {Feed("a"), Feed("b")};
      feeds[0] << "a\n" << std::flush;
      feeds[1] << "b\n" << std::flush;
    }
    const std::array outcomes = {jobs[0].Wait(), jobs[1].Wait()};
    const bool first_won = outcomes[0].exit_code == 0;
    EXPECT_EQ(outcomes[0].exit_code + outcomes[1].exit_code, 1);
    EXPECT_THAT(outcomes[first_won ? 1 : 0].err, HasSubstr("new/parts already exists"));
    EXPECT_EQ(Output("cat new/parts/* | grep -v x"), first_won ? "a\n" : "b\n");
    EXPECT_EQ(Parts("new/parts").size(), 2);
    Output("rm -r new/parts && rmdir new");
  }
  EXPECT_THAT(files_.List(), ElementsAre("a", "b", "numbers", "out", "text"));
}

TEST_F(Process, ASignalCleansUpAndThenEndsIt) {
  Output("mkfifo fifo");
  const std::vector<std::string> names = files_.List();
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) {
    for (const std::string output : {"-o out", "--output-dir parts --stats stats.json"}) {
      Shell shell(files_.path(), "exec spillway sort --spill always --temp-dir . <fifo " + output);
      const std::ofstream still_open = Feed("fifo");
      shell.Send(signal_number);
      const Outcome outcome = shell.Wait();
      EXPECT_EQ(outcome.signal, signal_number);
      EXPECT_EQ(outcome.err, "");
      EXPECT_EQ(files_.List(), names);
      EXPECT_EQ(files_.Read("out"), "earlier");
    }
  }
}

TEST_F(Process, ASignalEndsItWhileNobodyReadsItsOutput) {
  Output("mkfifo fifo");
  Shell shell(files_.path(), "exec spillway sort numbers >fifo");
  std::ifstream reader(files_ / "fifo");
  EXPECT_EQ(reader.get(), '1');
  shell.Send(SIGTERM);
  EXPECT_EQ(shell.Wait().signal, SIGTERM);
}

TEST_F(Process, AnIgnoredSignalStaysIgnored) {
  Output("mkfifo fifo");
  Shell shell(files_.path(), "exec nohup spillway sort -u <fifo");
  std::ofstream feed = Feed("fifo");
  shell.Send(SIGHUP);
  feed.close();
  EXPECT_EQ(shell.Wait().out, std::string(1023, 'x') + '\n');
}

TEST_F(Process, ProgressShowsOnATerminalAloneAndIsErased) {
  Output("mkfifo fifo other");
  Terminal terminal;
  const std::string count = "exec spillway wordcount --split-size 1K ";
  Shell off_terminal(files_.path(), count + "<other");
  std::ofstream other = Feed("other");
  Shell on_terminal(files_.path(), count + "2>" + terminal.path() + " <fifo");
  std::ofstream feed(files_ / "fifo");
  for (int round = 0; round < 3000 && terminal.Screen().empty(); ++round) {
    feed << std::string(4096, '\n') << std::flush;
    other << std::string(4096, '\n') << std::flush;
  }
  feed.close();
  other.close();
  EXPECT_EQ(on_terminal.Wait().exit_code, 0);
  EXPECT_THAT(terminal.Screen(), StartsWith("\rmap  "));
  EXPECT_THAT(terminal.Screen(), HasSubstr("B/s"));
  EXPECT_THAT(terminal.Screen(), EndsWith("\r\033[K"));
  EXPECT_EQ(off_terminal.Wait().err, "");
}

TEST(ProgressLine, HasBytesRateAndTimeLeftWhereTheyAreKnown) {
  using detail::DescribeProgress;
  EXPECT_EQ(DescribeProgress({Phase::kReduce, 1 << 20, 4 << 20}, 32),
            "reduce  1.0 MiB of 4.0 MiB (25%)  32.0 KiB/s  1:36 left");
  EXPECT_EQ(DescribeProgress({Phase::kMap, 2048, 0}, 2), "map  2.0 KiB  1.0 KiB/s");
  EXPECT_EQ(DescribeProgress({Phase::kMerge, 0, 10}, 0), "merge  0 B of 10 B (0%)");
}

}  // namespace
}  // namespace spillway::test
