// Workflows as a user runs them.
#include <csignal>
#include <filesystem>
#include <string>

#include "definitions.h"
#include "home_test.h"
#include "terminal.h"

namespace spillway::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

class RunTest : public HomeTest {
 protected:
  void WriteApp(const std::string& first, const std::string& nodes) const {
    files_.Write("workflow.xml", App(first, nodes));
  }

  // What it says.
  std::string FailedRun(const std::string& arguments = "run .") const {
    const Outcome outcome = Try("spillway workflow " + arguments);
    EXPECT_EQ(outcome.exit_code, 1) << outcome.err;
    return outcome.err;
  }

  const std::string run_ = "spillway workflow run . ";
  const std::string gated_ = "touch started; until [ -e go ]; do sleep 0.02; done";
};

TEST_F(RunTest, BothFormsOfTheNightlyExampleGiveWhatItsCommandsDo) {
  Output("cp -r '" SPILLWAY_SAMPLES "'/{logs,nightly-*} . && rm -rf nightly-*/out");
  const std::string top_errors =
      Output("spillway agg --format combined --where 'status>=400' --by path,status --top 10 logs");
  for (const std::string form : {"nightly-joblist", "nightly-oozie"}) {
    EXPECT_EQ(Output("spillway workflow run -D scheduledDate=day " + form), "");
    EXPECT_THAT(Parts(form + "/out/day/top-errors"), ElementsAre(top_errors));
  }
  EXPECT_EQ(Output("diff -r -x _READY nightly-{joblist,oozie}/out/day"), "");
  EXPECT_THAT(files_.Read("nightly-joblist/out/logs/nightly-1.log"), HasSubstr("03001 OK"));
  EXPECT_THAT(FailedRun("run nightly-oozie -D logs=none"), HasSubstr("KILLED: none has no logs"));

  const auto checked = JsonOf("spillway workflow check nightly-joblist");
  EXPECT_EQ(checked.at("name"), "nightly");
  EXPECT_EQ(checked.at("start_time"), "02:30");
  EXPECT_EQ(checked.at("source"),
            std::filesystem::canonical(files_ / "nightly-joblist/pipeline.joblist").string());
  EXPECT_EQ(JsonOf("spillway workflow check nightly-oozie").at("start_time"), nullptr);
}

TEST_F(RunTest, CheckDrawsTheGraphAndNeitherItNorAMistakeRunsAnything) {
  files_.Write("pipeline.joblist", ScriptLine("01001", "touch ran") + "01002\tsort\tin\tout");
  files_.Write("pipeline.ini", "name = a\"]\\&\x1b");
  EXPECT_THAT(Output("spillway workflow check ."), HasSubstr("01001  sh    01002"));
  const std::string dot = Output("spillway workflow check --dot .");
  EXPECT_THAT(dot, StartsWith(R"(digraph "a\"]\\&amp;\\x1b" {)"));
  EXPECT_THAT(dot, HasSubstr(R"("01001" -> "01002";)"));
  files_.Write("pipeline.joblist", ScriptLine("01001", "touch ran") + "01002\tsortt\tin\tout");
  ExpectFailure(run_, 2, "pipeline.joblist:2: ");
  ExpectFailure("spillway workflow run none", 1, "No such file");
  ExpectFailure("spillway workflow run pipeline.ini", 2, "is not a workflow.xml");
  ExpectFailure("spillway workflow resume .", 1, "no run of . is on record");
  ExpectFailure(run_ + "-D x", 2, "-D takes key=value");
}

TEST_F(RunTest, TheSecondNightKeepsTheFirstsOutputUnlessToldOtherwise) {
  files_.Write("pipeline.joblist", "01001\tsort\tin\tout/sorted");
  Output("echo one > in; " + run_ + "&& echo two > in && " + run_);
  EXPECT_THAT(Parts("out/sorted"), ElementsAre("two\n"));
  EXPECT_EQ(Output("cat out/.earlier/sorted.*/part*"), "one\n");

  Output("echo three > in; " + run_ + "-D spillway.existing-output=replace");
  EXPECT_EQ(Output("cat out/sorted/part* out/.earlier/*/part*"), "three\none\n");
  EXPECT_THAT(FailedRun("run . -D spillway.existing-output=fail"), HasSubstr("exists already"));
  EXPECT_THAT(files_.List("out"), ElementsAre(".earlier", "sorted"));
}

TEST_F(RunTest, AWildcardDoesNotReadEarlierOutputs) {
  files_.Write("pipeline.joblist", "01001\tsort\tin\tout/a\n01002\twordcount\tout/*\ttotal");
  Output("echo x > in; " + run_ + "&& " + run_);
  EXPECT_THAT(Parts("total"), ElementsAre("x\t1\n"));
}

TEST_F(RunTest, TwoWorkflowsDoNotWriteOneOutputAtOnce) {
  Output(R"(printf '#!/bin/sh\nmkdir "$2"; echo slow > "$2/part"; %s\n' ')" + gated_ +
         "' > slow.sh; chmod +x slow.sh");
  files_.Write("a.joblist", "01001\tslow.sh\t-\tout");
  files_.Write("b.joblist", "01001\tsort\ta.joblist\tout");
  Shell first(files_.path(), "exec spillway workflow run a.joblist");
  ASSERT_TRUE(Appears("started"));
  EXPECT_THAT(FailedRun("run b.joblist"), HasSubstr("another step or workflow is writing"));
  files_.Write("go", "");
  EXPECT_EQ(first.Wait().exit_code, 0);
  EXPECT_THAT(Parts("out"), ElementsAre("slow\n"));
}

TEST_F(RunTest, ResumeSkipsNoLineThatHasTakenAFinishedOnesNumber) {
  const std::string first = ScriptLine("01001", "echo x >> ran");
  files_.Write("pipeline.joblist", first + "01002\ttest\t-\t-\t${answer} = yes");
  files_.Write("job.properties", "answer=no");
  FailedRun();
  files_.Write("job.properties", "answer=yes");
  EXPECT_THAT(FailedRun("resume ."), HasSubstr("the run keeps its own answer"));
  files_.Write("pipeline.joblist",
               ScriptLine("01001", "touch new") + ScriptLine("01002", "echo x >> ran"));
  ExpectFailure("spillway workflow resume . --config job.properties", 2,
                "pipeline.joblist:1: 01001 was another line");
  files_.Write("pipeline.joblist", "# mended\n" + first + ScriptLine("01002", "true"));
  EXPECT_EQ(Output("spillway workflow resume . --config job.properties; cat ran"), "x\n");
}

TEST_F(RunTest, AScriptMayAddToAVariableAndPrintMoreThanProperties) {
  WriteApp("a", Action("a", Script("echo == start ==; echo list=$LIST",
                                   "<env-var>LIST=$LIST:b</env-var><capture-output/>")));
  EXPECT_EQ(JsonOf("LIST=a " + run_).at("nodes").at(1).at("data").at("list"), "a:b");
}

TEST_F(RunTest, AFailedStepLeavesTheOldOutputAndNoHalfOfTheNew) {
  files_.Write("pipeline.joblist", "01001\tjob.sh\t-\tout/x");
  const auto write_job = [&](const std::string& script) {
    files_.Write("job.sh", "#!/bin/sh\n" + script);
    Output("chmod +x job.sh");
  };
  write_job("mkdir $2; echo whole > $2/part");
  Output(run_);
  write_job("mkdir $2; echo half > $2/part; echo broke >&2; exit 3");
  EXPECT_THAT(FailedRun(), HasSubstr("FAILED: 01001: exit code 3: broke"));
  write_job("true");
  EXPECT_THAT(FailedRun(), HasSubstr("did not make the directory"));
  EXPECT_THAT(files_.List("out"), ElementsAre("x"));
  EXPECT_THAT(Parts("out/x"), ElementsAre("whole\n"));
}

TEST_F(RunTest, WhatIsNotAJobsOutputIsNeverTouched) {
  files_.Write("pipeline.joblist", "01001\tsort\tpipeline.joblist\tphotos");
  files_.Write("photos/cat.jpg", "purr");
  EXPECT_THAT(FailedRun("run . -D spillway.existing-output=replace"), HasSubstr("no _SUCCESS"));
  EXPECT_THAT(files_.List("photos"), ElementsAre("cat.jpg"));
}

TEST_F(RunTest, RetriesAreAttemptsOfOneJobAndAllAreInTheLogDirectory) {
  files_.Write("pipeline.joblist",
               ScriptLine("01001", "printf try$SPILLWAY_ATTEMPT; [ $SPILLWAY_ATTEMPT = 3 ]"));
  files_.Write("pipeline.ini", "name=a/b\nretries=2\nretry-interval=1ms\nlog-directory=logs");
  const auto node = JsonOf(run_).at("nodes").at(0);
  EXPECT_EQ(node.at("retries"), 2);
  EXPECT_EQ(StatusOf(node.at("job").dump()).at("attempts"), 3);
  EXPECT_THAT(
      Output("cut -d' ' -f2- logs/a_b-1.log"),
      StartsWith("01001 RUNNING\ntry1\n01001 USER_RETRY: exit code 1\n01001 RUNNING\ntry2"));
}

TEST_F(RunTest, ResumeKeepsTheParametersAndRedoesNothing) {
  files_.Write("pipeline.joblist",
               "01001\tsh\t-\t-\t-c 'echo first $0 $SPILLWAY_SCHEDULED_TIME >> log' ${day}\n"
               "01002\tsh\t-\t-\t-c '$1 && echo second $0 >> log' ${day} ${verdict}");
  files_.Write("job.properties", "day=usual\nverdict=false");
  FailedRun("run . -D day=monday -D scheduledTime=noon");
  FailedRun("resume 1");
  Output("spillway workflow resume . -D verdict=true");
  EXPECT_THAT(Try("spillway workflow resume 1").err, HasSubstr("nothing is left to do"));
  EXPECT_EQ(files_.Read("log"), "first monday noon\nsecond monday\n");
  EXPECT_EQ(StatusOf("1").at("attempts"), 3);
  ExpectFailure("spillway workflow resume 2", 2, "not a workflow");
}

TEST_F(RunTest, APipelineDoesNotRunTwiceAtOnceEvenIfItIsEdited) {
  files_.Write("pipeline.joblist", ScriptLine("01001", gated_));
  Shell first(files_.path(), "exec " + run_);
  ASSERT_TRUE(Appears("started"));
  ExpectFailure(run_, 1, "is running already");
  Output("sed -i 's/touch started.*done/true/' pipeline.joblist");
  ExpectFailure(run_, 1, "is running already");
  Output(run_ + "-D spillway.allow-overlap=true && touch go");
  EXPECT_EQ(first.Wait().exit_code, 0);
  EXPECT_THAT(files_.List(), ElementsAre("go", "pipeline.joblist", "started"));
}

TEST_F(RunTest, ASignalStopsTheStepsAndThenTheWorkflowDiesByIt) {
  files_.Write("pipeline.joblist", ScriptLine("01001", gated_) + ScriptLine("01002", "true"));
  Shell shell(files_.path(), "exec " + run_);
  ASSERT_TRUE(Appears("started"));
  shell.Send(SIGINT);
  EXPECT_EQ(shell.Wait().signal, SIGINT);
  EXPECT_EQ(StatusOf("1").at("state"), "KILLED");
  EXPECT_EQ(StatusOf("1/01001").at("state"), "KILLED");
  Output("touch go; spillway workflow resume 1");
}

TEST_F(RunTest, StepsThatRunTogetherShareTheMemory) {
  const std::string tell = "echo $SPILLWAY_MEMORY >> told";
  WriteApp("f", Fork("f", "a", "b") + Action("a", Script(tell), "j") +
                    Action("b", Script(tell), "j") + Join("j", "c") +
                    Action("c", Script(tell + "; echo $SPILLWAY_CORES >> told")));
  EXPECT_EQ(Output(run_ + "-j 6 --memory 1G && cat told"), "536870912\n536870912\n1073741824\n6\n");
}

TEST_F(RunTest, AStreamingActionRunsWithItsFilesSettingsAndCounters) {
  files_.Write("in/text", "it's here\n$(touch owned) it's here\nnot\n");
  files_.Write("bin/count.sh",
               "#!/bin/sh\necho reporter:counter:Mine,N,5 >&2; echo $WORD $my_key $(wc -l)");
  files_.Write("stale/old", "");
  files_.Write("job.properties", "pattern=it's here\nnameNode=file://\nroot=" + files_.path());
  const std::string counters = "hadoop:counters('mr')";
  WriteApp("mr",
           "<global><job-tracker>${unset}</job-tracker><configuration>" +
               Property("my.key", "global") + Property("mapred.input.dir", "none") +
               "</configuration></global>" +
               Action("mr",
                      "<map-reduce><prepare><delete path='${nameNode}${root}/stale'/></prepare>"
                      "<streaming><mapper>grep ${pattern}</mapper><reducer>count</reducer>"
                      "<env>WORD=w</env></streaming><configuration>" +
                          Property("mapred.input.dir", "${nameNode}${root}/in") +
                          Property("mapred.output.dir", "\n out ") +
                          "</configuration><file>bin/count.sh#count</file></map-reduce>",
                      "d") +
               Decision("d",
                        "${" + counters + "[RECORDS][MAP_IN] eq 3 and " + counters +
                            "['Mine'].N eq 5 and fs:fileSize('out/part-00000') eq "
                            "fs:dirSize('out') and fs:fileSize('x') eq -1 and not "
                            "fs:isDir('stale')}",
                        "end", "fail"));
  Output(run_);
  EXPECT_THAT(Parts("out"), ElementsAre("w global 2\t\n"));
  EXPECT_THAT(files_.List(), Not(::testing::Contains("owned")));
}

TEST_F(RunTest, CapturedOutputAndErrorsReachLaterStepsAndSubWorkflows) {
  files_.Write("child/config-default.xml", "<configuration>" + Property("own", "default") +
                                               Property("outer", "default") + "</configuration>");
  files_.Write("child/workflow.xml",
               App("tell", Action("tell", Script("echo \"$0|$X\" > told",
                                                 "<argument>${passed}</argument><env-var>X=${own} "
                                                 "${outer} ${wf:id()} ${wf:run()}</env-var>"))));
  const std::string passed =
      "${wf:actionData('a')['key']} ${wf:errorCode('b')} ${wf:errorMessage(wf:lastErrorNode())} "
      "${wf:transition('b')}";
  WriteApp("a",
           Action("a", Script("echo 'key=$(x); \\${y}'", "<capture-output/>"), "b") +
               Action("b", Script("echo why >&2; exit 7"), "fail", "sub") +
               Action("sub", SubWorkflow("${wf:appPath()}/child",
                                         "<propagate-configuration/><configuration>" +
                                             Property("passed", passed) + "</configuration>")));
  Output(run_ + "-D outer=given");
  EXPECT_EQ(files_.Read("child/told"), "$(x); ${y} 7 exit code 7: why sub|default given 1 0\n");
  EXPECT_EQ(StatusOf("app/sub/tell").at("state"), "SUCCEEDED");
}

TEST_F(RunTest, FileOperationsTakeWildcardsOnlyFromTheDefinition) {
  Output("mkdir -p old/deep a; touch old/{x.tmp,y.tmp,z,deep/w} '*' kept; ln -s a link; touch a/b");
  WriteApp("fs", Action("fs",
                        "<fs><delete path='${name}'/><delete path='link/'/><delete path='none'/>"
                        "<delete path='old/.*'/><mkdir path='new/inner'/>"
                        "<move source='old/*.tmp' target='new/inner'/>"
                        "<move source='old' target='renamed'/><touchz path='new/mark'/>"
                        "<chmod path='renamed' permissions='-rwxr-x---'/>"
                        "<chmod path='new' permissions='700'><recursive/></chmod></fs>"));
  Output("chmod 644 old/deep/w; " + run_ + "-D 'name=*'");
  EXPECT_THAT(files_.List(), ElementsAre("a", "kept", "new", "renamed", "workflow.xml"));
  EXPECT_THAT(files_.List("a"), ElementsAre("b"));
  EXPECT_EQ(Output("stat -c %a new/mark new/inner/{x,y}.tmp renamed/{z,deep/w}"),
            "700\n700\n700\n750\n644\n");
}

TEST_F(RunTest, AnFsActionGoesOnFromTheOperationThatFailed) {
  files_.Write("new/data", "precious");
  files_.Write("mark", "not empty");
  WriteApp("fs", Action("fs",
                        "<fs><delete path='live'/><move source='new' target='live'/>"
                        "<touchz path='mark'/></fs>"));
  EXPECT_THAT(FailedRun(), HasSubstr("the file is not empty"));
  Output("rm mark; spillway workflow resume .");
  EXPECT_EQ(files_.Read("live/data"), "precious");
}

TEST_F(RunTest, ADeleteOfWhatAStepLeftUnsaidIsRefusedWhenItsTimeComes) {
  files_.Write("data/kept", "");
  WriteApp("a", Action("a", Script("true", "<capture-output/>"), "b") +
                    Action("b", "<fs><delete path=\"data/${wf:actionData('a').day}\"/></fs>"));
  EXPECT_THAT(FailedRun(), HasSubstr("workflow.xml:3: <delete> of \"data/\" is refused"));
  EXPECT_THAT(files_.List("data"), Not(IsEmpty()));
}

TEST_F(RunTest, ATerminalShowsTheStatesAsTheyChange) {
  files_.Write("pipeline.joblist", ScriptLine("01001", gated_) + ScriptLine("01002", "true"));
  files_.Write("pipeline.ini", "name = a\x1b]0;b");
  Terminal terminal;
  Shell shell(files_.path(), "exec " + run_ + "2> " + terminal.path());
  const auto shows = [&](const std::string& text) {
    return Eventually([&] { return terminal.Screen().contains(text); });
  };
  ASSERT_TRUE(shows("01001  sh    RUNNING"));
  files_.Write("go", "");
  EXPECT_TRUE(shows("(a\\x1b]0;b): 2 of 2 done"));
  EXPECT_EQ(shell.Wait().exit_code, 0);
}

}  // namespace
}  // namespace spillway::test
