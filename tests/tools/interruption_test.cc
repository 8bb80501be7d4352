// Whole commands that are cut short at any step, by a failure or by a signal.
#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "support/compressors.h"
#include "support/long_tests.h"
#include "support/program_test.h"
#include "support/random.h"

namespace spillway::test {
namespace {

const std::string kFaultyProgram = SPILLWAY_FAULTY_PROGRAM " ";

struct NamedCommand {
  std::string name;
  std::string arguments;

  friend std::ostream& operator<<(std::ostream& out, const NamedCommand& command) {
    return out << command.name;
  }
};

// Commands write to the directory "o", which is also for temporary files.
class Interruption : public ProgramTest {
 protected:
  // Each name in "o", with the gist of all that is under it.
  using Snapshot = std::map<std::string, std::string>;

  void PutBackOldOutputs() const {
    std::filesystem::remove_all(files_ / "o");
    for (const std::string name : {"out", "out.zst", "rejects", "stats", "report"}) {
      files_.Write("o/" + name, "old");
    }
  }

  Snapshot Look() const {
    Snapshot snapshot;
    for (const std::string& name : files_.List("o")) snapshot[name] = Gist("o/" + name);
    return snapshot;
  }

  // Each output is as it was or as the whole command leaves it, and there is nothing else.
  void ExpectOldOrWhole(const Snapshot& now, const Snapshot& whole) const {
    for (const auto& [name, gist] : now) {
      ASSERT_TRUE(whole.contains(name)) << name << " was left behind";
      EXPECT_THAT(gist, ::testing::AnyOf("old", whole.at(name))) << name;
    }
    for (const auto& [name, gist] : whole) EXPECT_TRUE(now.contains(name) || name == "new") << name;
    if (HasNewOutput(now)) {
      EXPECT_EQ(now.at("rejects"), whole.at("rejects"));
    }
  }

  static bool HasNewOutput(const Snapshot& now) {
    return now.at("out") != "old" || now.at("out.zst") != "old" || now.contains("new");
  }

  // Drops hidden names and an empty parent. Returns whether there were any.
  static bool DropUnpublished(Snapshot& snapshot) {
    return std::erase_if(snapshot, [](const auto& entry) {
             return entry.first.starts_with(".") || entry.second.empty();
           }) != 0;
  }

 private:
  std::string Gist(const std::string& name) const {
    if (std::filesystem::is_directory(files_ / name)) {
      std::string gist;
      for (const std::string& entry : files_.List(name)) {
        gist += entry + '(' + Gist(name + '/' + entry) + ')';
      }
      return gist;
    }
    std::string bytes = files_.Read(name);
    if (bytes == "old") return bytes;
    // These hold times, and compressed members may be cut anywhere.
    if (name == "o/stats") return bytes.ends_with("\n}\n") ? "whole" : "cut";
    if (name == "o/report") return bytes.ends_with("</html>\n") ? "whole" : "cut";
    if (name.ends_with(".zst")) bytes = Through("zstd -dc", bytes);
    return std::to_string(std::hash<std::string>()(bytes));
  }
};

class EveryStep : public Interruption, public ::testing::WithParamInterface<NamedCommand> {
 protected:
  EveryStep() {
    Output(R"(seq 2000 | awk '{ print $1 * 7919 % 10007 }' > numbers
              (echo key,n; awk '{ print $1 % 50 "," ($1 % 100 ? $1 : "x") }' numbers) > rows.csv
              (echo key,name; seq 0 49 | sed 's/.*/&,name&/') > names.csv
              printf '{"n":%s,"pad":"%0*d"}\n' 1 1 0 2 20000 0 3 90000 0 > wide.jsonl
              gzip -k rows.csv)");
  }

  Outcome RunWith(const std::string& system, const std::string& fault, std::size_t step,
                  int threads) const {
    PutBackOldOutputs();
    return Try("exec " + kFaultyProgram + system + ' ' + fault + ' ' + std::to_string(step) + ' ' +
               GetParam().arguments + " --split-size 4K --sort-mb 0.006 --spill always" +
               " --sort-factor 3 --temp-dir o -j " + std::to_string(threads));
  }

  void Sweep(const std::string& system, const std::string& fault, int threads) {
    const Outcome listed = RunWith(system, "list", 0, threads);
    ASSERT_EQ(listed.exit_code, 0) << listed.err;
    const std::string& steps = listed.out;
    const Snapshot whole = Look();
    ASSERT_TRUE(HasNewOutput(whole));
    for (const std::size_t step : ChooseSteps(steps)) {
      SCOPED_TRACE(::testing::Message() << system << ' ' << fault << ' ' << step << " ("
                                        << steps[step] << ") on " << threads << " threads");
      const Outcome outcome = RunWith(system, fault, step, threads);
      Snapshot now = Look();
      if (fault == "kill" && DropUnpublished(now) && system == "local") {
        EXPECT_GT(step, steps.find_first_of("dl")) << "before publishing had begun";
      }
      ExpectOldOrWhole(now, whole);
      if (outcome.exit_code == 0) {
        EXPECT_EQ(now, whole);
      } else if (fault == "fail" || fault == "keep-failing") {
        ExpectClearFailure(outcome, now);
      } else {
        EXPECT_EQ(outcome.signal, fault == "kill"        ? SIGKILL
                                  : fault == "terminate" ? SIGTERM
                                                         : SIGINT);
      }
      if (HasFailure()) return;
    }
  }

 private:
  // The quick form takes one step of each kind.
  std::vector<std::size_t> ChooseSteps(const std::string& steps) {
    std::map<std::size_t, std::vector<std::size_t>> groups;
    for (std::size_t step = 0; step < steps.size(); ++step) {
      groups[LongTests() ? step : static_cast<std::size_t>(steps[step])].push_back(step);
    }
    std::vector<std::size_t> chosen;
    chosen.reserve(groups.size());
    for (const auto& [key, group] : groups) chosen.push_back(group[random_.Below(group.size())]);
    return chosen;
  }

  static void ExpectClearFailure(const Outcome& outcome, const Snapshot& now) {
    EXPECT_EQ(outcome.exit_code, 1) << outcome.err;
    EXPECT_THAT(outcome.err,
                ::testing::MatchesRegex("spillway [^\n]*: (No space left on device|"
                                        "Input/output error|Cannot allocate memory)\n"));
    if (!HasNewOutput(now)) return;
    EXPECT_THAT(outcome.err, ::testing::ContainsRegex("was written|o/stats|o/report"));
  }

  Random random_;
};

INSTANTIATE_TEST_SUITE_P(
    , EveryStep,
    ::testing::Values(
        NamedCommand{"Sort", "sort numbers -o o/out.zst --stats o/stats --report o/report"},
        NamedCommand{"SortInParts", "sort numbers --reducers 3 --output-dir o/new/parts"},
        NamedCommand{"Agg",
                     "agg rows.csv.gz --lookup names.csv:key --by name --sum n --distinct n"
                     " --rejects o/rejects --max-rejects 99 -o o/out"},
        NamedCommand{"Filter", "filter wide.jsonl --select n --max-rejects 9 -o o/out"},
        NamedCommand{"Join", "join --on key rows.csv names.csv --output-dir o/new"}),
    ::testing::PrintToStringParamName());

TEST_P(EveryStep, AFailureIsClearAndKeepsOldOutput) {
  Sweep("local", "fail", 3);
  Sweep("nfs", "keep-failing", 1);
  if (!LongTests()) return;
  Sweep("local", "fail", 1);
  Sweep("local", "keep-failing", 3);
}

TEST_P(EveryStep, ASignalLeavesOldOrWholeOutputAndNothingElse) {
  Sweep("local", "kill", 1);
  Sweep("nfs", "interrupt", 3);
  if (!LongTests()) return;
  Sweep("nfs", "kill", 1);
  Sweep("local", "terminate", 3);
}

// Commands that wait for ever, on a file system where unfinished output has a name.
class StuckCommand : public Interruption {
 protected:
  StuckCommand() {
    Output("mkfifo fifo; (echo n; seq 100000; echo x) > rows.csv");
    PutBackOldOutputs();
  }

  void ExpectToStop(const std::string& arguments) const {
    SCOPED_TRACE(arguments);
    const Snapshot old = Look();
    Shell shell(files_.path(), "exec " + kFaultyProgram + "nfs none 0 " + arguments +
                                   " --format csv --stats o/stats");
    // The file for the statistics is the first sign of a job.
    while (files_.List("o").size() == old.size()) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::milliseconds(LongTests() ? 300 : 30));
    const auto start = std::chrono::steady_clock::now();
    shell.Send(SIGTERM);
    EXPECT_EQ(shell.Wait().signal, SIGTERM);
    if (LongTests()) {
      EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::seconds(1));
    }
    EXPECT_EQ(Look(), old);
  }
};

TEST_F(StuckCommand, StopsWhileItWaitsForInputOrALookup) {
  ExpectToStop("filter fifo --output-dir o/new");
  if (!LongTests()) return;
  ExpectToStop("filter rows.csv --lookup fifo:n --output-dir o/new");
  ExpectToStop("sort fifo --by n -o o/out");
}

TEST_F(StuckCommand, StopsWhileNobodyOpensOrReadsAnOutput) {
  ExpectToStop("filter rows.csv --rejects fifo --output-dir o/new");
  if (!LongTests()) return;
  const std::fstream never_read(files_ / "fifo");
  ExpectToStop("filter rows.csv --rejects o/rejects -o fifo");
}

TEST_F(StuckCommand, AClosedPipeLeavesNoSideOutputBehind) {
  const Snapshot old = Look();
  const Outcome outcome =
      Try(kFaultyProgram + "nfs none 0 filter --format csv rows.csv --stats o/stats" +
          " --rejects o/rejects | head -n 1");
  EXPECT_EQ(outcome.exit_code, 128 + SIGPIPE);
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(Look(), old);
}

class AnyMoment : public Interruption, public ::testing::WithParamInterface<NamedCommand> {};

// In the long form each takes seconds, mostly in the phase that it is named after.
INSTANTIATE_TEST_SUITE_P(
    , AnyMoment,
    ::testing::Values(
        NamedCommand{"Mapping", "wordcount -j 1 numbers --output-dir o/new --reducers 4"},
        NamedCommand{"SortingOneRegion", "sort -j 1 --sort-mb 1000 numbers --output-dir o/new"},
        NamedCommand{"Merging", "sort --sort-mb 4 --spill always --sort-factor 2 numbers -o o/out"},
        NamedCommand{"Reducing", "sort numbers --reducers 8 --output-dir o/new --report o/report"},
        NamedCommand{"Compressing", "filter --format fields -j 1 numbers -o o/out.zst"},
        NamedCommand{"LoadingALookup",
                     "filter --format fields few --lookup numbers:1=n --lookup-format csv"
                     " --select 1,m --rejects o/rejects --output-dir o/new"},
        NamedCommand{"Listing", "wordcount tree --output-dir o/new"}),
    ::testing::PrintToStringParamName());

TEST_P(AnyMoment, ASignalEndsItAndLeavesOldOrWholeOutput) {
  using Clock = std::chrono::steady_clock;
  if (GetParam().name == "Listing") {
    for (int file = 0; file < (LongTests() ? 100'000 : 300); ++file) {
      files_.Write("tree/" + std::to_string(file % 100) + '/' + std::to_string(file), "word");
    }
  } else {
    Output("seq 9 > few; (echo n,m; seq " + std::to_string(LongTests() ? 20'000'000 : 50'000) +
           " | rev | sed s/$/,/) > numbers");
  }
  const std::string command = "exec spillway " + GetParam().arguments + " --temp-dir o";
  PutBackOldOutputs();
  const Clock::time_point start = Clock::now();
  Output(command);
  const Clock::duration duration = Clock::now() - start;
  const Snapshot whole = Look();

  Random random;
  Clock::duration slowest{};
  const int moments = LongTests() ? 9 : 3;
  for (int moment = 0; moment < moments; ++moment) {
    const int signal_number = std::array{SIGINT, SIGTERM, SIGKILL}[moment % 3];
    PutBackOldOutputs();
    Shell shell(files_.path(), "mkdir -p running\n" + command);
    while (!std::filesystem::remove(files_ / "running")) std::this_thread::yield();
    std::this_thread::sleep_for(duration * (100 * moment + random.Below(100)) / (100 * moments));
    const Clock::time_point sent = Clock::now();
    shell.Send(signal_number);
    const Outcome outcome = shell.Wait();
    slowest = std::max(slowest, Clock::now() - sent);
    EXPECT_TRUE(outcome.signal == signal_number || outcome.exit_code == 0) << outcome.err;
    Snapshot now = Look();
    // EveryStep checks when that may happen.
    if (signal_number == SIGKILL) DropUnpublished(now);
    ExpectOldOrWhole(now, whole);
  }
  if (!LongTests()) return;
  const auto milliseconds = [](auto time) { return time / std::chrono::milliseconds(1); };
  std::cout << "A job of " << milliseconds(duration) << " ms stopped within "
            << milliseconds(slowest) << " ms\n";
  EXPECT_LT(milliseconds(slowest), 1000);
}

}  // namespace
}  // namespace spillway::test
