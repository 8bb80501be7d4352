#include "http_test.h"

#include <string>

#include "browser_test.h"

namespace spillway::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kApplicationPath = "oozie.wf.application.path";

TEST_F(HttpTest, IsOffUnlessAskedFor) {
  Serve();
  EXPECT_EQ(JsonOf("spillway queues").at("http_url"), "");
  ExpectFailure("spillway token", 1, "HTTP is off");
}

TEST_F(HttpTest, OnlyATokenGetsInUntilItIsRevoked) {
  ServeHttp();
  EXPECT_THAT(url_, ::testing::StartsWith("http://127.0.0.1:"));
  for (const char* path : {"/", "/metrics", "/oozie/versions?user.name=root"}) {
    EXPECT_EQ(Curl(path, "").status, 401);
    EXPECT_EQ(Curl(path, "-u root:wrong").status, 401);
    EXPECT_EQ(Curl(path, "-u anyone:" + token_).status, 200);
  }
  EXPECT_EQ(Try("cat $SPILLWAY_HOME/history.db* | grep -c " + token_).out, "0\n");
  Output("spillway token --revoke");
  EXPECT_EQ(Ask("/").status, 401);
}

TEST_F(HttpTest, ForeignAndOversizedRequestsAreRefused) {
  ServeHttp();
  EXPECT_EQ(Ask("/", "-H 'Host: localhost:8080' -H 'Origin: http://localhost:8080'").status, 200);
  for (const char* header :
       {"Host: site.example", "Host: localhost.site.example:1",
        "Host:", "Origin: http://site.example", "Origin: null", "Origin: http://127.0.0.1:1"}) {
    EXPECT_EQ(Ask("/", std::string("-H '") + header + "'").status, 403) << header;
  }
  Output(
      "head -c 2000000 /dev/zero > large; for i in $(seq 100); do printf 'X-%d: %01000d\\n' $i 0; "
      "done > headers");
  EXPECT_EQ(Ask("/oozie/v1/jobs", "--data-binary @large").status, 413);
  EXPECT_EQ(Ask("/oozie/v1/jobs", "-H 'Transfer-Encoding: chunked' --data-binary @large").status,
            411);
  EXPECT_EQ(Ask("/oozie/v1/jobs", "-H 'Content-Encoding: gzip' -d x").status, 415);
  EXPECT_EQ(Ask("/", "-H @headers").status, 400);
  EXPECT_EQ(Ask("/" + std::string(5000, 'a')).status, 414);
  EXPECT_THAT(Ask("/", "-H \"Range: bytes=$(printf '0-,%.0s' $(seq 2600))0-\"").status,
              ::testing::AnyOf(200, 416));
  EXPECT_EQ(Ask("/", "-X PUT").status, 405);
  EXPECT_EQ(Ask("/job/1").status, 404);
  EXPECT_EQ(Ask("/").status, 200);
}

TEST_F(HttpTest, AWorkflowIsSubmittedStartedSuspendedAndResumed) {
  ServeHttp();
  WriteWorkflow("app", {{"first", Gated("first")}, {"second", "echo \"$WORD\" > said"}});
  EXPECT_EQ(Ask("/oozie/versions").json().dump(), "[1,2]");
  const HttpAnswer created =
      Ask("/oozie/v1/jobs", Configuration({{"user.name", "claimed"},
                                           {"root", "file://" + files_.path()},
                                           {kApplicationPath, "${root}/app"},
                                           {"word", "by ${user.name}"}}));
  ASSERT_EQ(created.status, 201) << created.body;
  const std::string job = "/oozie/v2/job/" + created.json().at("id").get<std::string>();
  const auto act = [&](const std::string& action) {
    return Ask(job + "?action=" + action, "-X PUT").status;
  };
  const std::string user = Split(Output("id -un")).at(0);
  auto info = Ask(job + "?show=info").json();
  EXPECT_EQ(info.at("status"), "PREP");
  EXPECT_EQ(info.at("appName"), "app");
  EXPECT_EQ(info.at("user"), user);
  EXPECT_TRUE(info.at("startTime").is_null());
  EXPECT_EQ(Ask(job + "?show=definition").body, files_.Read("app/workflow.xml"));

  EXPECT_EQ(act("resume"), 409);
  EXPECT_EQ(act("start"), 200);
  ASSERT_TRUE(Appears("first.runs"));
  EXPECT_EQ(act("suspend"), 200);
  Output("touch first.go; spillway wait app/first; sleep 0.2; test ! -e said");
  EXPECT_EQ(Ask(job + "?show=status").json().at("status"), "SUSPENDED");
  EXPECT_EQ(act("resume"), 200);
  EXPECT_EQ(Output("spillway wait app; cat said"), "by " + user + '\n');

  info = Ask(job).json();
  EXPECT_EQ(info.at("status"), "SUCCEEDED");
  EXPECT_EQ(info.at("run"), 0);
  EXPECT_THAT(info.at("endTime").get<std::string>(),
              ContainsRegex("^[A-Z][a-z]{2}, [0-9]{2} [A-Z][a-z]{2} [0-9]{4} [0-9:]{8} GMT$"));
  const auto first = std::ranges::find(info.at("actions"), "first",
                                       [](const auto& action) { return action.at("name"); });
  ASSERT_NE(first, info.at("actions").end());
  EXPECT_EQ(first->at("status"), "OK");
  EXPECT_EQ(first->at("transition"), "second");
}

TEST_F(HttpTest, AWorkflowIsKilledRerunAndListed) {
  ServeHttp();
  WriteWorkflow("app",
                {{"first", "echo \"$WORD\" | tee -a words >&2"}, {"second", Gated("second")}});
  ASSERT_EQ(Ask("/oozie/v1/jobs?action=start",
                Configuration({{kApplicationPath, files_ / "app"}, {"word", "old"}}))
                .status,
            201);
  const auto rerun = [&](const std::vector<std::pair<std::string, std::string>>& properties) {
    return Ask("/oozie/v1/job/1?action=rerun", "-X PUT" + Configuration(properties)).status;
  };
  ASSERT_TRUE(Appears("second.runs"));
  EXPECT_EQ(rerun({{"oozie.wf.rerun.failnodes", "true"}}), 409);
  EXPECT_EQ(Ask("/oozie/v1/job/1?action=kill", "-X PUT").status, 200);
  ASSERT_TRUE(Reaches("1", "KILLED"));
  EXPECT_THAT(Ask("/oozie/v1/job/1?show=log").body, HasSubstr("(first) SUCCEEDED\nold\n"));

  files_.Write("second.go", "");
  EXPECT_EQ(rerun({}), 400);
  EXPECT_EQ(rerun({{"oozie.wf.rerun.skip.nodes", "second"}}), 400);
  EXPECT_EQ(rerun({{"oozie.wf.rerun.skip.nodes", "first"}}), 200);
  EXPECT_EQ(Output("spillway wait 1; cat words second.runs"), "old\nx\nx\n");
  EXPECT_EQ(rerun({{"oozie.wf.rerun.failnodes", "false"}, {"word", "new"}}), 200);
  EXPECT_EQ(Output("spillway wait 1; cat words"), "old\nnew\n");
  EXPECT_EQ(Ask("/oozie/v1/job/1").json().at("run"), 2);

  ASSERT_EQ(Ask("/oozie/v1/jobs", Configuration({{kApplicationPath, files_ / "app"}})).status, 201);
  const auto listed = [&](const std::string& query) {
    const auto list = Ask("/oozie/v1/jobs?" + query).json();
    std::string text = list.at("total").dump();
    for (const auto& workflow : list.at("workflows"))
      text += ' ' + workflow.at("status").get<std::string>();
    return text;
  };
  EXPECT_EQ(listed(""), "2 PREP SUCCEEDED");
  EXPECT_EQ(listed("offset=2&len=1"), "2 SUCCEEDED");
  EXPECT_EQ(listed("filter=status%3DPREP%3Bstatus%3DKILLED%3Bname%3Dapp"), "1 PREP");
  EXPECT_EQ(listed("filter=status%3DPREP;name%3Dother"), "0");
}

TEST_F(HttpTest, ABadSubmissionIsRefusedInOoziesHeaders) {
  ServeHttp();
  WriteWorkflow("app", {{"only", "true"}});
  Output("sed -i 's/to=\"end\"/to=\"nowhere\"/' app/workflow.xml");
  const auto expect_refused = [&](const std::string& flags, const std::string& cause) {
    const HttpAnswer answer = Ask("/oozie/v1/jobs", flags);
    EXPECT_EQ(answer.status, 400);
    EXPECT_THAT(answer.head,
                ContainsRegex("oozie-error-code: E[0-9]+\r\noozie-error-message: [^\r]*" + cause));
    EXPECT_THAT(answer.head, Not(HasSubstr("\nX-Added")));
  };
  expect_refused("-d '<configuration'", "is not XML");
  expect_refused(Configuration({}), "must be an absolute path");
  expect_refused(Configuration({{kApplicationPath, "${unset}/app"}}), "unset");
  expect_refused(Configuration({{kApplicationPath, "hdfs://cluster/app&#13;&#10;X-Added: 1"}}),
                 "not a local path");
  expect_refused(Configuration({{kApplicationPath, files_ / "app"}}), "nowhere");
  EXPECT_TRUE(JsonOf("spillway jobs").empty());
}

TEST_F(HttpTest, MetricsCountJobsByQueue) {
  ServeHttp("[queue a]\nmax-running = 1");
  Try("spillway submit -w -- false; spillway submit -- sleep 1000; spillway submit -- true");
  ASSERT_TRUE(Reaches("2", "RUNNING"));
  const std::string metrics = Ask("/metrics").body;
  EXPECT_THAT(Split(metrics),
              ::testing::IsSupersetOf({R"(spillway_queue_cores{queue="a"} 4)",
                                       R"(spillway_queue_waiting_jobs{queue="root"} 1)",
                                       R"(spillway_queue_draining{queue="a"} 0)",
                                       R"(spillway_ended_total{state="FAILED"} 1)"}));
  EXPECT_THAT(
      Split(metrics),
      ::testing::Each(ContainsRegex(
          R"(^(# (HELP|TYPE) spillway_[a-z_]+ .+|spillway_[a-z_]+\{[a-z]+="[^"]+"\} [0-9.]+)$)")));
}

class PagesBrowserTest : public WithBrowser<HttpTest> {
 protected:
  std::string Visit(const std::string& path) const {
    return LoadAddress("http://anyone:" + token_ + '@' + url_.substr(url_.find("127")) + path);
  }
};

TEST_F(PagesBrowserTest, ShowQueuesJobsGraphsAndReportsAndRunNothingOfAUsers) {
  ServeHttp("[queue etl]");
  files_.Write("hostile", kHostileText);
  WriteWorkflow("app", {{"first", "cat hostile"}, {"second", "sleep 1000"}});
  Submit("-n \"$(cat hostile)\" -- workflow run app -D word=\"$(cat hostile)\"");
  ASSERT_TRUE(Eventually([&] { return Try("spillway status 1/second").exit_code == 0; }));
  const std::string counted = Submit("--wait -- wordcount hostile");
  const std::string forger = Submit(
      R"(--wait -- sh -c 'echo "<script>document.title=6*7</script>" > $SPILLWAY_JOB_FOLDER/report.html')");

  const std::string front = Visit("/");
  ExpectHostileTextStayedText(front);
  for (const char* text : {">etl<", ">second<", ">wordcount<", ">SUCCEEDED<"})
    EXPECT_THAT(front, HasSubstr(text));
  const std::string workflow = Visit("/job/1");
  ExpectHostileTextStayedText(workflow);
  EXPECT_THAT(workflow,
              ContainsRegex("<svg.*<a href=\"/job/2\"><rect.*first</text>.*shell · OK</text>"));
  const std::string job = Visit("/job/" + counted);
  ExpectHostileTextStayedText(job);
  EXPECT_THAT(job, HasSubstr("/job/" + counted + "/report"));
  EXPECT_THAT(Ask("/job/" + counted + "/report").body, HasSubstr("MAP_INPUT_RECORDS"));
  EXPECT_THAT(Visit("/job/" + forger + "/report"),
              ::testing::AllOf(HasSubstr("6*7"), Not(HasSubstr("<title>42"))));
}

}  // namespace
}  // namespace spillway::test
