// The engine against a history in memory, where every job takes one unit of time.
#include "workflow/engine.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "definitions.h"
#include "scratch_directory.h"
#include "workflow/load.h"

namespace spillway::test {
namespace {

using history::Entry;
using history::Id;
using history::State;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class PretendService final : public history::Service {
 public:
  static constexpr Id kWorkflow = 1000;

  history::Status Inspect(Id) override {
    history::Status status{{.id = kWorkflow, .attempts = 1}};
    for (const auto& [name, node] : nodes) status.nodes.push_back(node);
    return status;
  }

  std::vector<Entry> Await(const std::vector<Id>& ids, int) override {
    std::vector<Entry> ended;
    std::string unit;
    for (const Id id : ids) {
      Entry& job = jobs_.at(id);
      if (job.state == State::kRunning) {
        unit += (unit.empty() ? "" : " ") + job.name;
        if (job.name.ends_with("endless")) continue;
        job.state = failures[job.name]-- > 0 ? State::kFailed : State::kSucceeded;
      }
      ended.push_back(job);
    }
    if (!unit.empty()) units.push_back(unit);
    return ended;
  }

  void Kill(Id id) override { jobs_.at(id).state = State::kKilled; }

  void Describe(Id, const history::Outline& outline) override {
    for (const history::Node& node : outline.nodes) nodes.emplace(node.name, node);
  }

  void Record(Id, const history::Node& node) override { nodes[node.name] = node; }

  Id StartStep(Id, const history::Node& node, const history::Submission& submission) override {
    const Id id = std::ssize(jobs_) + 1;
    jobs_[id] = {.id = id, .name = node.name, .state = State::kRunning};
    (nodes[node.name] = node).job = id;
    widths[node.name] = submission.width;
    return id;
  }

  std::vector<Entry> List(const history::Filter&) override { Unused(); }
  Id Find(const std::string&) override { Unused(); }
  std::string ReadLog(Id, int, history::Log, std::uint64_t) override { Unused(); }
  void Conclude(Id, State, const std::string&) override { Unused(); }

  std::map<std::string, int> failures;  // How many more attempts of each step fail.
  std::vector<std::string> units;       // The steps that ran in each.
  std::map<std::string, int> widths;
  std::map<std::string, history::Node> nodes;

 private:
  [[noreturn]] static void Unused() { throw std::logic_error("the engine has no need of this"); }

  std::map<Id, Entry> jobs_;
};

class EngineTest : public ::testing::Test {
 protected:
  // Running again resumes.
  workflow::Verdict Run(std::size_t stop_after_units = 1000) {
    const auto definition = workflow::LoadDefinition(files_.path(), {});
    service_.units.clear();
    service_.Describe(PretendService::kWorkflow, OutlineOf(*definition));
    workflow::RunRecord record(service_, PretendService::kWorkflow);
    return RunToEnd(*definition, record, [&] { return service_.units.size() >= stop_after_units; });
  }

  void WriteJobs(const std::vector<std::string>& numbers, const std::string& settings) {
    std::string list;
    for (const std::string& number : numbers) list += number + "\ttrue\t-\t-\n";
    files_.Write("pipeline.joblist", list);
    if (!settings.empty()) files_.Write("pipeline.ini", settings);
  }
  void WriteFiveJobs(const std::string& settings) {
    WriteJobs({"02003", "01001", "02001", "01002", "02002"}, settings);
  }
  void WriteApp(const std::string& first, const std::string& nodes) {
    files_.Write("workflow.xml", App(first, nodes));
  }

  std::string_view StateOf(const std::string& node) {
    return detail::NameOf(service_.nodes.at(node).state);
  }

  const std::string step_ = Script("true");
  ScratchDirectory files_;
  PretendService service_;
};

TEST_F(EngineTest, FiveJobsTakeFiveUnitsUnderFifo) {
  WriteFiveJobs("mode = FIFO\nconcurrency = 2");
  EXPECT_EQ(Run().state, State::kSucceeded);
  EXPECT_THAT(service_.units, ElementsAre("01001", "01002", "02001", "02002", "02003"));
}

TEST_F(EngineTest, FiveJobsTakeThreeUnitsUnderFairWhichIsTheDefault) {
  for (const std::string settings : {"", "mode = FAIR\nconcurrency = 2"}) {
    service_.nodes.clear();
    WriteFiveJobs(settings);
    EXPECT_EQ(Run().state, State::kSucceeded);
    EXPECT_THAT(service_.units, ElementsAre("01001 02001", "01002 02002", "02003"));
    EXPECT_EQ(service_.widths.at("02002"), 2);
    EXPECT_EQ(service_.widths.at("02003"), 1);
  }
}

TEST_F(EngineTest, AChainHoldsItsSlotThroughoutAlsoBetweenRetries) {
  WriteJobs({"01001", "01002", "02001", "03001", "04001"},
            "concurrency = 2\nretries = 1\nretry-interval = 0s");
  service_.failures["01002"] = 1;
  EXPECT_EQ(Run().state, State::kSucceeded);
  EXPECT_THAT(service_.units, ElementsAre("01001 02001", "01002 03001", "04001 01002"));
  EXPECT_EQ(service_.nodes.at("01002").retries, 1);
}

TEST_F(EngineTest, AFinalFailureSkipsOnlyTheRestOfItsChainUntilItIsResumed) {
  WriteFiveJobs("mode = fifo\nretries = 1\nretry-interval = 0s");
  service_.failures["01001"] = 2;
  const workflow::Verdict verdict = Run();
  EXPECT_EQ(verdict.state, State::kFailed);
  EXPECT_THAT(verdict.message, HasSubstr("01001"));
  EXPECT_THAT(service_.units, ElementsAre("01001", "01001", "02001", "02002", "02003"));
  EXPECT_EQ(StateOf("01002"), "PREP");
  EXPECT_EQ(Run().state, State::kSucceeded);
  EXPECT_THAT(service_.units, ElementsAre("01001", "01002"));
}

TEST_F(EngineTest, AJoinWaitsForEveryPathAndNestedForksDivideTheMachine) {
  WriteApp("outer", Fork("outer", "a", "inner") + Fork("inner", "b", "c") +
                        Action("a", step_, "j2") + Action("b", step_, "j1") +
                        Action("c", step_, "d") + Action("d", step_, "j1") + Join("j1", "j2") +
                        Join("j2", "e") + Action("e", step_));
  EXPECT_EQ(Run().state, State::kSucceeded);
  EXPECT_THAT(service_.units, ElementsAre("a b c", "d", "e"));
  EXPECT_EQ(service_.widths,
            (std::map<std::string, int>{{"a", 2}, {"b", 4}, {"c", 4}, {"d", 4}, {"e", 1}}));
}

TEST_F(EngineTest, AKillNodeStopsTheOtherPathsAndASharedHandlerRunsOnce) {
  WriteApp("f", "<fork name='f'><path start='a'/><path start='b'/><path start='endless'/></fork>" +
                    Action("a", step_, "j", "tell") + Action("b", step_, "j", "tell") +
                    Action("endless", step_, "j") + Action("tell", step_, "fail") +
                    Join("j", "end"));
  service_.failures = {{"a", 1}, {"b", 1}};
  const workflow::Verdict verdict = Run();
  EXPECT_EQ(verdict.state, State::kKilled);
  EXPECT_EQ(verdict.message, "b failed");
  EXPECT_THAT(service_.units, ElementsAre("a b endless", "endless tell"));
  EXPECT_EQ(StateOf("endless"), "KILLED");
}

TEST_F(EngineTest, AStopKillsWhatRunsAndStartsNothingMore) {
  WriteApp("endless", Action("endless", step_, "b") + Action("b", step_));
  EXPECT_EQ(Run(2).state, State::kKilled);
  EXPECT_EQ(StateOf("endless"), "KILLED");
  EXPECT_EQ(StateOf("b"), "PREP");
}

TEST_F(EngineTest, ARetryWaitsForItsIntervalWhichIsTenMinutesByDefault) {
  WriteApp("f", Fork("f", "a", "endless") + Action("a", step_, "j", "fail", "retry-max='3'") +
                    Action("endless", step_, "j") + Join("j", "end"));
  service_.failures["a"] = 1;
  Run(3);
  EXPECT_THAT(service_.units, ElementsAre("a endless", "endless", "endless"));
  EXPECT_EQ(StateOf("a"), "KILLED");
}

TEST_F(EngineTest, ExponentialRetriesPauseForOneTwoAndFourIntervals) {
  WriteApp("a", Action("a", step_, "end", "fail",
                       "retry-max='3' retry-interval='10ms' retry-policy='Exponential'"));
  service_.failures["a"] = 3;
  const auto start = std::chrono::steady_clock::now();
  EXPECT_EQ(Run().state, State::kSucceeded);
  EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::milliseconds(70));
}

TEST_F(EngineTest, AFailedSubWorkflowIsRetriedFromWhereItFailed) {
  files_.Write("child/workflow.xml", App("a", Action("a", step_, "b") + Action("b", step_)));
  WriteApp("sub", Action("sub", SubWorkflow("child"), "c", "fail",
                         "retry-max='1' retry-interval='0' retry-policy='exponential'") +
                      Action("c", step_));
  service_.failures["sub/b"] = 2;
  EXPECT_EQ(Run().message, "sub failed");
  EXPECT_THAT(service_.units, ElementsAre("sub/a", "sub/b", "sub/b"));
  EXPECT_EQ(service_.nodes.at("sub").error_message, "b failed");
  EXPECT_EQ(Run().state, State::kSucceeded);
  EXPECT_THAT(service_.units, ElementsAre("sub/b", "c"));
}

TEST_F(EngineTest, AResumedRunKeepsToTheWayThatItHadTakenAroundAnError) {
  WriteApp("a", Action("a", step_, "end", "b") + Action("b", step_, "c") + Action("c", step_));
  service_.failures["a"] = 1;
  EXPECT_EQ(Run(2).state, State::kKilled);
  EXPECT_EQ(Run().state, State::kSucceeded);
  EXPECT_THAT(service_.units, ElementsAre("c"));
}

TEST_F(EngineTest, DecisionsThatLedToFailureAreMadeAgainAndOthersStand) {
  WriteApp("early", Decision("early", "${fs:exists('skip')}", "end", "a") +
                        Action("a", step_, "judge", "judge") +
                        Decision("judge", "${empty wf:lastErrorNode()}", "ready", "fail") +
                        Decision("ready", "${fs:exists('input')}", "b", "fail") +
                        Action("b", step_));
  service_.failures["a"] = 1;
  EXPECT_EQ(Run().message, "a failed");
  files_.Write("skip", "");
  EXPECT_EQ(Run().state, State::kKilled);
  EXPECT_THAT(service_.units, ElementsAre("a"));
  files_.Write("input", "");
  EXPECT_EQ(Run().state, State::kSucceeded);
  EXPECT_THAT(service_.units, ElementsAre("b"));
}

TEST_F(EngineTest, AConditionThatCannotBeWorkedOutFailsTheWorkflow) {
  WriteApp("d", Decision("d", "${1 / wf:run() gt 0}", "end", "fail"));
  const workflow::Verdict verdict = Run();
  EXPECT_EQ(verdict.state, State::kFailed);
  EXPECT_THAT(verdict.message, HasSubstr("workflow.xml:2: a number is divided by zero"));
}

}  // namespace
}  // namespace spillway::test
