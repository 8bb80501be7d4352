// What is made of a definition, and what is refused, before anything runs.
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "assertions.h"
#include "definitions.h"
#include "scratch_directory.h"
#include "workflow/load.h"
#include "workflow/properties_file.h"
#include "workflow/step_plan.h"
#include "workflow/workflow_command.h"

namespace spillway::test {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;
using ::testing::ElementsAre;

class DefinitionTest : public ::testing::Test {
 protected:
  std::unique_ptr<const workflow::Definition> Load() const {
    return workflow::LoadDefinition(files_.path(), {});
  }

  // Each case is the file's text, and part of the message.
  void ExpectRefusals(const std::string& file, const Cases& cases) const {
    for (const auto& [text, message] : cases) {
      files_.Write(file, text);
      EXPECT_TRUE(Fails(ErrorCode::kUsage, message, [&] { Load(); })) << text.substr(0, 500);
    }
  }

  history::Words CommandOf(const std::string& node) const {
    const auto definition = Load();
    const workflow::Node& found = *definition->Find(node);
    return workflow::StepPlan(found.job, {*found.owner}).Command("OUT");
  }

  std::string Rendered(const std::string& text) const {
    const auto definition = Load();
    return workflow::Scope{*definition}.Render(workflow::Template::Parse(text, {"text"})).text;
  }

  const std::string step_ = Script("true");
  ScratchDirectory files_;
};

TEST_F(DefinitionTest, AJobListReadsTheSameHoweverItWasSaved) {
  for (const std::string text : {
           "01001\tagg\ta,b\tout\t--by x --where 'y>1 2'\n",
           "\xEF\xBB\xBF# Jobs\r\n\r\n01001\tagg\ta,b\tout\t--by x --where 'y>1 2'\t\t\r\n\t\t\r\n",
           "# Jobs\r  01001 \t AGG\ta, b\t\"out\"\t--by\tx   --where \"y>1 2\" # Why.",
           "01001\tspillway agg\tfile:a,b\tout/\t--by x\t--where y'>1 2'\t# Why.\n",
       }) {
    files_.Write("pipeline.joblist", text);
    EXPECT_THAT(CommandOf("01001"), ElementsAre("spillway", "agg", "--output-dir", "OUT", "a", "b",
                                                "--by", "x", "--where", "y>1 2"))
        << text;
  }
}

TEST_F(DefinitionTest, AJobListsMistakesHaveTheirLines) {
  const std::string first = "01001\tsort\tin\tout\n";
  files_.Write("plain.sh", "");
  ExpectRefusals(
      "pipeline.joblist",
      {{"# Nothing.\n", "pipeline.joblist: it has no jobs"},
       {first + "01002 sort in other", "joblist:2: this line has no tab"},
       {first + "01002\tsort\tin other", "joblist:2: the output is missing"},
       {first + "01002\tsort\tin other\t-r", "joblist:2: the output is \"-r\""},
       {first + "01002\tsort\tin\tother -r", "joblist:2: the output is \"other -r\""},
       {first + "01002\tsort\t\tother\tx", "joblist:2: the input is empty"},
       {first + "1002\tsort\tin\tother", "joblist:2: a line begins with five digits"},
       {first + "\n01001\tsort\tin\tother", "joblist:3: 01001 is already on line 1"},
       {first + "01002\tsortt\tin\tother", "joblist:2: \"sortt\" is neither a Spillway job"},
       {first + "01002\tplain.sh\tin\tother", "plain.sh is not executable"},
       {first + "01002\texample flo\tin\tother", "joblist:2: there is no example flo"},
       {first + "01002\tsort in\tother\tx", "joblist:2: the job is \"sort in\""},
       {first + "02001\tsort\tin\tout/inner", "overlaps that of 01001, on line 1"},
       {"01001\tsort\tin\tin/sorted", "so the next run would read this one's"},
       {"01001\tsort\tout/part-r-00000\tout", "overlaps the output"},
       {"01001\tsort\t/in\t.", "would hold the workflow itself"},
       {"01001\tsort\tin\tout\t-o x", "joblist:1: the job has an output already"},
       {"01001\tsort\tin\tout\t-t ',", "joblist:1: a quote does not close"},
       {"01001\tsort\thdfs://node/in\tout", "joblist:1: hdfs://node/in is not a local path"},
       {"01001\tsort\tin/${day}\tout", "joblist:1: there is no parameter day"},
       {std::string("\xFF\xFE"
                    "0\0"
                    "1\0",
                    6),
        "joblist:1: this is not UTF-8 text"}});
}

TEST_F(DefinitionTest, PipelineSettingsMayBeWrittenLoosely) {
  files_.Write("pipeline.joblist", "01001\tsort\tin\tout");
  files_.Write(
      "pipeline.ini",
      "\xEF\xBB\xBF[Pipeline]\r\n; Comment\r\nMode:\u00A0fifo # Why.\r\n  Start_Time = \"2:05\"\r\n"
      "RETRIES=3 ; Why.\r\nretry interval = 1m\t\r\nExisting-Output = Replace\r\n");
  const auto definition = Load();
  EXPECT_EQ(definition->concurrency, 1U);
  EXPECT_EQ(definition->start_time, "02:05");
  EXPECT_EQ(definition->nodes.front().retries.most, 3);
  EXPECT_EQ(definition->nodes.front().retries.interval, std::chrono::minutes(1));
  EXPECT_EQ(definition->existing_output, workflow::ExistingOutput::kReplace);
  ExpectRefusals("pipeline.ini", {{"\nmode = LIFO", "pipeline.ini:2: mode takes FIFO or FAIR"},
                                  {"retry = 1", "pipeline.ini:1: there is no key retry"},
                                  {"retries = 101", "at most 100 times"},
                                  {"retries = 1\nretries = 2", "ini:2: retries is given twice"},
                                  {"concurrency = 0", "from 1 up"},
                                  {"start-time = 24:00", "from 00:00 to 23:59"},
                                  {"start-time = 2:30 PM", "from 00:00 to 23:59"},
                                  {"log-directory =", "pipeline.ini:1: the path is empty"},
                                  {"[other]", "the only section is [pipeline]"}});
}

TEST_F(DefinitionTest, AGraphsMistakesHaveTheirLines) {
  const std::string pair = Action("a", step_, "j") + Action("b", step_, "j");
  ExpectRefusals(
      "workflow.xml",
      {{App("a", Action("a", step_, "b") + Action("b", step_, "end", "a")),
        "xml:3: there is a cycle: a -> b -> a"},
       {App("a", Action("a", step_, "nowhere")), "xml:2: a leads to nowhere, but there is no such"},
       {App("a", Action("a", step_) + Action("a", step_)), "xml:3: a is already on line 2"},
       {App("f",
            Fork("f", "a", "b") + Action("a", step_, "j") + Action("b", step_) + Join("j", "end")),
        "xml:4: b leads to the end from inside the fork f"},
       {App("f", Fork("f", "a", "b") + Action("a", step_, "j") + Action("b", step_, "k") +
                     Join("j", "end") + Join("k", "end")),
        "each fork needs one join of its own"},
       {App("f", Fork("f", "a", "b") + Action("a", step_, "b") + Action("b", step_, "j") +
                     Join("j", "end")),
        "xml:3: a leads to b, which is on another path"},
       {App("f", Fork("f", "a", "fail") + pair + Join("j", "end")), "xml:2: the path fail"},
       {App("a", pair + Join("j", "end")), "xml:2: a leads to the join j from outside any fork"},
       {App("f", "<fork name='f'><path start='end'/></fork>"), "two or more <path>"},
       {App("a", Action("a", step_, "${next}")), "xml:2: a node's name has"},
       {App("a", Action("a", SubWorkflow("."))), "would run itself"},
       {App("a", Action("a", SubWorkflow("${wf:id()}"))), "must be known before the run"}});
}

TEST_F(DefinitionTest, WhatIsNotSupportedIsRefusedByName) {
  ExpectRefusals(
      "workflow.xml",
      {{App("a", Action("a", "\n<java><main-class>A</main-class></java>")),
        "xml:3: <action> supports no <java>"},
       {App("a", Action("a", "<map-reduce/>")), "Java classes cannot run"},
       {App("a", Action("a", "<map-reduce><streaming/></map-reduce>")), "mapred.input.dir"},
       {App("a", Action("a", step_, "end", "fail", "cred='hive'")), "no attribute cred"},
       {App("a", Action("a", step_, "end", "fail", "retry-policy='x'")), "periodic or exponential"},
       {App("a", Action("a", Script("true", "<file>lib/x.conf</file>"))), "copies no <file>"},
       {App("a", Action("a", Script("true", "<env-var>X</env-var>"))), "takes NAME=VALUE"},
       {App("a", Action("a", "<fs><chmod path='a' permissions='u+x'/></fs>")), "like 755"},
       {App("a", Action("a", "stray" + step_)), "stray text"},
       {App("a", "<action name='a'>" + step_ + "<ok to='end'/></action>"), "needs <error>"},
       {App("end", "<credentials/>"), "xml:2: <workflow-app> supports no <credentials>"},
       {App("end", "<parameters><property><name>day</name></property></parameters>"),
        "xml:2: there is no parameter day"},
       {App("d", Decision("d", "${true or missing}", "end", "end")), "no parameter missing"},
       {App("d", Decision("d", "${wf:errorCode('x') eq 1}", "end", "end")), "there is no node x"},
       {App("d", Decision("d", "yes", "end", "end")), "xml:2: a condition takes one of true"},
       {App("end", "\n<action>"), "xml:3: this is not XML"},
       {"<!DOCTYPE a [<!ENTITY b 'c'>]>" + App("end", ""), "entities are not supported"},
       {"<coordinator-app/>", "expected <workflow-app>"}});
}

TEST_F(DefinitionTest, ADeleteThatMayTakeTooMuchIsRefused) {
  files_.Write("job.properties", "root=\nblank=\\t\nderived=${root}/data\n");
  const auto deleting = [](const std::string& path) {
    return App("a", Action("a", "<fs><delete path=\"" + path + "\"/></fs>"));
  };
  files_.Write("child/workflow.xml", deleting("${place}/x"));
  const std::string passed =
      "<configuration>" + Property("place", "/a/${root}") + "</configuration>";
  ExpectRefusals("workflow.xml",
                 {{deleting("${root}/tmp"), "the parameter root is empty or unset"},
                  {deleting("out/${blank}"), "the parameter blank is empty"},
                  {deleting("${derived}"), "the parameter root is empty"},
                  {deleting("${concat(wf:conf('unset'), '/x')}"), "the parameter unset is empty"},
                  {App("a", Action("a", SubWorkflow("child", passed))), "parameter root is empty"},
                  {deleting("${unset}/x"), "there is no parameter unset"},
                  {deleting("/"), "is refused"},
                  {deleting("out/.."), "the workflow would go with it"}});
  files_.Write("workflow.xml", deleting("${empty root ? 'usual' : root}/tmp"));
  EXPECT_NO_THROW(Load());
}

TEST_F(DefinitionTest, NoParameterReachesAShell) {
  files_.Write("job.properties", "x=a \"b\" 'c'; d\nwhole=grep -v x\nwrapped=sh -c 'grep ${x}'");
  const std::string refusal = "a shell would run what ${...} gives";
  ExpectRefusals("pipeline.joblist",
                 {{ScriptLine("01001", "echo ${x}"), refusal},
                  {"01001\tstreaming\tin\tout\t-mapper ${wrapped}", refusal},
                  {"01001\tenv\t-\t-\tA=b bash -o pipefail -ec 'echo ${x}'", refusal},
                  {"01001\tstreaming\tin\tout\t-mapper \"sh -c 'grep ${x}'\"", refusal}});
  files_.Write("pipeline.joblist",
               "01001\tstreaming\tin\tout\t-mapper 'grep ${x}' -reducer ${whole}\n"
               "01002\tsh\t-\t-\t-c 'echo \\${HOME} \"$1\"' sh ${x}");
  EXPECT_THAT(CommandOf("01001"),
              ElementsAre("spillway", "streaming", "-output", "OUT", "-input", "in", "-mapper",
                          R"('grep' 'a "b" '"'"'c'"'"'; d')", "-reducer", "grep -v x"));
  EXPECT_THAT(CommandOf("01002"), ElementsAre(::testing::EndsWith("/sh"), "-c",
                                              "echo ${HOME} \"$1\"", "sh", "a \"b\" 'c'; d"));
}

TEST_F(DefinitionTest, ExpressionsMeanWhatTheyDoInOozie) {
  files_.Write("workflow.xml", App("end", ""));
  files_.Write("job.properties", "n=10\nword=b\nyes=TRUE\na.b=dotted\nloop=${pool}\npool=${loop}");
  for (const auto& [text, result] :
       Cases{{"a${1 + 2 * 3}b${(1 + 2) * -3}", "a7b-9"},
             {"${7 / 2} ${8 div 2} ${7 mod 4} ${10 - 3 - 2}", "3.5 4 3 5"},
             {"${10 * GB} ${PB / TB} ${9007199254740993 + 2}", "10737418240 1024 9007199254740995"},
             {"${n gt 9} ${n gt '9'} ${n eq 10.0} ${word le 'b'}", "true false true true"},
             {"${yes and not (n lt 5 || word != \"b\")} ${yes eq true}", "true true"},
             {"${false and 1 / n gt 0} ${true or 1 / 0 gt 0}", "false true"},
             {"${n ge 10 ? word:'}'}${n ne 10 ? word : '}\\''}", "b}'"},
             {"${empty wf:conf('none')} ${null eq ''} ${null + 1}", "true false 1"},
             {"${wf:conf('a.b')} ${a.b} ${wf:name()} ${MAP_IN}",
              "dotted dotted app MAP_INPUT_RECORDS"},
             {"${concat(trim(' a '), firstNotNull(null, n))}", "a10"},
             {"$n \\${n} \\d", "$n ${n} \\d"}}) {
    EXPECT_EQ(Rendered(text), result);
  }
  for (const auto& mistake : Cases{{"${n +}", "expected a value"},
                                   {"${n", "expected }"},
                                   {"${'n}", "a quote does not close"},
                                   {"${word * 2}", "\"b\" is not a number"},
                                   {"${n[1]}", "is not a map"},
                                   {"${coord:current(0)}", "there is no function coord:current"},
                                   {"${concat(n)}", "concat takes 2 arguments"},
                                   {"${WORD}", "only word: letter case counts"},
                                   {"${loop}", "loop refers to itself"},
                                   {"${" + std::string(100'000, '('), "at most 256"}}) {
    EXPECT_TRUE(Fails(ErrorCode::kUsage, mistake.second, [&] { Rendered(mistake.first); }));
  }
}

TEST_F(DefinitionTest, PropertiesFollowJava) {
  const workflow::Parameters properties = workflow::ParseProperties(
      "# c\n! c\n  a = 1 \t\nb:2\nc 3\nd=x, \\\n   y\ne\\ f=\\t\\u00e9\\uD83D\\uDE00\\\\\\ "
      "\ng\nb=4=5",
      "file");
  history::Words pairs;
  for (const auto& [name, value] : properties) pairs.push_back(name + '|' + value.text);
  EXPECT_THAT(pairs, ElementsAre("a|1", "b|4=5", "c|3", "d|x, y", "e f|\té😀\\ ", "g|"));
  EXPECT_EQ(properties.at("g").place.line, 9);
  EXPECT_EQ(workflow::ParseProperties("a=\\'b'", "file").at("a").text, "'b'");
  EXPECT_TRUE(Fails(ErrorCode::kUsage, "file:1: the quotes would be part of a",
                    [] { workflow::ParseProperties("a='b'", "file"); }));
  EXPECT_TRUE(Fails(ErrorCode::kUsage, "file:2: \\u needs four hex digits",
                    [] { workflow::ParseProperties("\npath=C:\\users", "file"); }));
}

TEST_F(DefinitionTest, EachSourceOfParametersHasItsRank) {
  const auto up_to = [](char last, const std::string& value) {
    std::string properties;
    for (char name = 'a'; name <= last; ++name) properties += Property({name}, value);
    return properties;
  };
  files_.Write("workflow.xml", App("end", "<parameters>" + up_to('e', "own") + "</parameters>"));
  files_.Write("config-default.xml",
               "<configuration>" + up_to('d', "default") + "</configuration>");
  files_.Write("job.properties", "a=job\nb=job\nc=job\nscheduledTime=2026-09-01T02:30:00Z");
  const std::string given =
      files_.Write("given.xml", "<configuration>" + up_to('b', "given") + "</configuration>");
  history::Outline outline =
      workflow::OutlineOf({files_.path(), "-D", "a=flag", "--config", given});
  outline.settings.erase("user.name");
  EXPECT_EQ(outline.settings, (history::Properties{{"a", "flag"},
                                                   {"b", "given"},
                                                   {"c", "job"},
                                                   {"d", "default"},
                                                   {"e", "own"},
                                                   {"scheduledDate", "2026-09-01"},
                                                   {"scheduledTime", "2026-09-01T02:30:00Z"}}));
  EXPECT_EQ(outline.name, "app");
}

TEST_F(DefinitionTest, LimitsAreRefusedByName) {
  std::string many;
  for (int i = 0; i < 10'000; ++i) many += "<join name='j" + std::to_string(i) + "' to='end'/>";
  for (int depth = 1; depth <= 11; ++depth) {
    const std::string next = "../" + std::to_string(depth + 1);
    files_.Write(std::to_string(depth) + "/workflow.xml", App("a", Action("a", SubWorkflow(next))));
  }
  std::string doubling = "p0=\nq0=" + std::string(300'000, 'x') + '\n';
  for (int i = 1; i < 25; ++i) {
    doubling += fmt::format("p{0}=${{p{1}}}${{p{1}}}\nq{0}=${{q{1}}}${{q{1}}}\n", i, i - 1);
  }
  files_.Write("job.properties", doubling);
  const auto using_it = [](const std::string& name) {
    return App("d", Decision("d", "${empty " + name + '}', "end", "end"));
  };
  ExpectRefusals("workflow.xml", {{App("end", many), "at most 10000 nodes"},
                                  {App("a", Action("a", SubWorkflow("1"))), "at most 10 deep"},
                                  {using_it("p18"), "over 10000 steps"},
                                  {using_it("p24"), "at most 20 deep"},
                                  {using_it("q2"), "over 1 MiB"}});
  std::filesystem::resize_file(files_ / "workflow.xml", (16 << 20) + 1);
  EXPECT_TRUE(Fails(ErrorCode::kLimit, "16 MiB", [&] { Load(); }));
}

TEST_F(DefinitionTest, AListThatWouldReadOrWriteTheWrongPlaceIsRefused) {
  const std::string writer = "01001\tsort\tin\tout/a\n";
  files_.Write("job.properties", "none=\ndot=.\nslash=/\nnested=data/${none}\ntyped=data/");
  Cases cases = {{"01001\tsort\tout/*\tout/all", "overlaps the output"},
                 {"01001\tsort\tin\t~/out", "no shell expands"}};
  for (const char* input : {"out/a", "out", "x,out/*", "out/a/part-*", "*/?/*"}) {
    cases.emplace_back(writer + "02001\tsort\t" + input + "\tsum", "reads the output of 01001");
  }
  for (const char* output : {"data/${none}", "data/${dot}", "data/${slash}/", "${nested}"}) {
    cases.emplace_back(std::string("01001\tsort\tin\t") + output, "gives no name at its end");
  }
  cases.emplace_back("01001\tsort\tin\t${none}/errors", "none is empty or unset");
  ExpectRefusals("pipeline.joblist", cases);
  files_.Write("pipeline.joblist",
               writer + "02001\tsort\tout/b*,out/*/*.log\t${typed}\n03001\tsort\tin\tx${none}");
  EXPECT_EQ(Load()->nodes.size(), 3);
  ExpectRefusals("job.properties", {{"a=b # why", "the comment would be part of a"}});
}

TEST_F(DefinitionTest, AFileOperationThatLacksItsLastNameIsRefused) {
  files_.Write("job.properties", "none=\ndot=.");
  const auto fs = [](const std::string& operation) {
    return App("a", Action("a", "<fs>" + operation + "</fs>"));
  };
  ExpectRefusals("workflow.xml",
                 {{fs("<delete path='data/${dot}/*'/>"), "gives no name at its end"},
                  {fs("<move source='in/*' target='old/${none}'/>"), "none is empty or unset"}});
}

}  // namespace
}  // namespace spillway::test
