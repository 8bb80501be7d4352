// --report and --trace, as a user runs them.
#include <cstdint>
#include <map>
#include <string>

#include <nlohmann/json.hpp>

#include "browser_test.h"

namespace spillway::test {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;
using ::testing::Not;

class ReportTest : public ProgramTest {
 protected:
  ReportTest() { Output("seq 9000 >numbers"); }
};

TEST_F(ReportTest, TheTraceAndTheStatisticsAgree) {
  Output("spillway sort numbers -o sorted --stats stats --trace trace" + kCramped);
  const json trace = json::parse(files_.Read("trace"));
  std::map<int, std::string> track_names;
  std::map<int, std::int64_t> track_ends;
  std::map<std::string, double> seconds;
  std::map<std::string, double> rounding;
  std::uint64_t resident_bytes = 0;
  for (const json& event : trace.at("traceEvents")) {
    const std::string name = event.at("name");
    if (name == "thread_name") track_names[event.at("tid")] = event.at("args").at("name");
    if (event.at("ph") == "C") resident_bytes = event.at("args").at("resident_bytes");
    if (event.at("ph") != "X") continue;
    const int track = event.at("tid");
    const std::int64_t begin = event.at("ts");
    const std::int64_t duration = event.at("dur");
    EXPECT_EQ(track_names.at(track) == "jobs", name == "job 1");
    EXPECT_GE(begin, track_ends[track]);
    track_ends[track] = begin + duration;
    seconds[name] += static_cast<double>(duration) / 1e6;
    rounding[name] += 1e-6;
  }
  EXPECT_GT(resident_bytes, 0);

  const json profile = json::parse(files_.Read("stats")).at("profile");
  for (const std::string name : {"map", "sort", "spill", "merge", "reduce", "write", "commit"}) {
    EXPECT_NEAR(seconds.at(name), profile.at("thread_seconds").at(name), rounding[name]) << name;
  }
}

TEST_F(ReportTest, StatisticsAloneRecordNoProfile) {
  EXPECT_FALSE(
      json::parse(Output("spillway sort numbers -o sorted --stats -")).contains("profile"));
}

TEST_F(ReportTest, EveryKindOfCommandHasATimelineAndTheSameOutput) {
  files_.Write("table", "k,n\na,1\nb,2\na,3\n");
  files_.Write("empty", "");
  for (const std::string command :
       {"wordcount numbers", "sort empty", "sort -c table -k 3 -s", "peek table",
        "filter --format csv table", "agg --format csv --by k --percentile n:50 table",
        "join --format csv --on k table table", "example teragen --rows 10"}) {
    SCOPED_TRACE(command);
    EXPECT_EQ(Output("spillway " + command + " --report page"), Output("spillway " + command));
    EXPECT_THAT(files_.Read("page"), AllOf(HasSubstr("<h2>Timeline"), HasSubstr(command)));
  }
}

TEST_F(ReportTest, AFailedJobLeavesNoAccount) {
  ExpectFailure("spillway sort numbers missing --report page --trace trace", 1, "missing");
  ExpectFailure("spillway sort numbers -o out --stats stats --trace no/trace", 1, "no/trace");
}

TEST_F(ReportTest, OverwritesNothingElse) {
  files_.Write("logs/a", "text\n");
  const std::string sort = "spillway sort numbers logs -o out ";
  ExpectFailure(sort + "--report numbers", 2, "--report would overwrite numbers");
  ExpectFailure(sort + "--trace ./out", 2, "--trace would overwrite out");
  ExpectFailure(sort + "--report page --trace page", 2, "--trace would overwrite page");
  ExpectFailure(sort + "--report logs/a", 2, "logs/a would overwrite an input");
  EXPECT_EQ(files_.Read("logs/a"), "text\n");
}

using ReportBrowserTest = BrowserTest;

TEST_F(ReportBrowserTest, HostileKeysAndNamesStayText) {
  std::string words;
  for (int i = 0; i < 100; ++i) words += kHostileText + " </code></td></table>\xff\x1b\n";
  files_.Write("in/" + kHostileText, words);
  Output("spillway wordcount in/* --reducers 3 --output-dir out --report page.html");
  const std::string dom = Load("page.html");
  ExpectHostileTextStayedText(dom);
  EXPECT_THAT(dom, HasSubstr("<code>in/" + kHostileTextInDom + "</code>"));
  EXPECT_THAT(dom, HasSubstr("<code>" + kHostileTextInDom + "</code>"));
  EXPECT_THAT(dom, HasSubstr(R"(<code>&lt;/code&gt;&lt;/td&gt;&lt;/table&gt;\xff\x1b</code>)"));
  EXPECT_THAT(Tags(dom), IsSupersetOf({"svg", "rect", "path", "table"}));
  EXPECT_THAT(dom, AllOf(Not(HasSubstr("src=")), Not(HasSubstr("href=")), Not(HasSubstr("url("))));
}

}  // namespace
}  // namespace spillway::test
