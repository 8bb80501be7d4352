// Several users of one server. They are accounts that every system has, so none has to be made.
#include <pwd.h>
#include <unistd.h>

#include <filesystem>
#include <string>

#include "http_test.h"

namespace spillway::test {
namespace {

using ::testing::HasSubstr;

class AccessTest : public HttpTest {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "only root can serve several users";
    for (const char* name : {"daemon", "bin", "nobody"}) {
      if (getpwnam(name) == nullptr) GTEST_SKIP() << "there is no user " << name;
    }
    // The build folder may be closed to them.
    Output(
        "mkdir programs; from=$(command -v spillway); set -- $from $from-manager $from-server; "
        "cp -l $@ programs 2> /dev/null || cp $@ programs; chmod 755 programs; chmod 1777 .");
    program_ = files_ / "programs/spillway";
  }

  // `command` is one of Spillway's.
  std::string As(const std::string& user, const std::string& command) const {
    return "setpriv --reuid " + user + " --regid $(id -g " + user + ") --init-groups " + program_ +
           ' ' + command;
  }
};

TEST_F(AccessTest, ByDefaultOnlyTheOwnerGetsIn) {
  Serve();
  ExpectFailure(As("daemon", "submit -- true"), 1, "Permission denied");
  Output("chmod 755 $SPILLWAY_HOME");
  ExpectFailure(As("daemon", "submit -- true"), 1, "does not serve daemon");
  ExpectFailure(As("daemon", "jobs"), 1, "does not serve daemon");
}

TEST_F(AccessTest, AJobHasJustItsSubmittersRights) {
  Serve("users = daemon");
  Output(
      "mkdir -m 700 closed; echo secret > closed/file; chmod 755 .; mkdir own; chown daemon own");
  Output("cd own; " + As("daemon", "submit --wait -- sh -c 'id > id'"));
  EXPECT_EQ(files_.Read("own/id"), Output("id daemon"));
  EXPECT_THAT(Try(As("daemon", "submit --wait -- sort closed/file")).err,
              HasSubstr("Permission denied"));
  EXPECT_THAT(Try("cd closed; " + As("daemon", "submit --wait -- true")).err,
              HasSubstr("Permission denied"));
  ExpectFailure(As("daemon", "submit --files closed/file -- true"), 1, "Permission denied");
  Output(As("daemon", "submit --wait --files own/id -- cat own/id"));
  // Nothing in the home is open to others but what a job may use.
  Output(As("daemon", "submit -- sleep 1000"));
  EXPECT_EQ(Try("setpriv --reuid bin --regid bin --clear-groups sh -c 'cd $SPILLWAY_HOME; cat "
                "history.db history.db-wal logs/4.1.out "
                "running/5.1/news; ls . logs files/*'")
                .out,
            "");
}

TEST_F(AccessTest, AnothersJobCanBeNeitherReadNorKilledWithoutTheAcl) {
  Serve(
      "cores = 4\nusers = daemon,bin,nobody\n[queue root]\njob-memory = 48M\n[queue "
      "default]\n[queue run]\nadmin-acl = "
      "nobody\nsubmit-acl = daemon");
  for (const char* flags :
       {"-n own", "-n shown --view-acl bin", "-n shared --kill-acl @bin", "-n ruled -q run"}) {
    Output(As("daemon", std::string("submit ") + flags + " -- sleep 1000"));
  }
  for (const char* command : {"status 1", "status own", "logs 1", "wait 1", "kill 1"})
    ExpectFailure(As("bin", command), 1, "there is no");
  EXPECT_EQ(JsonOf(As("bin", "jobs")).size(), 2);
  EXPECT_EQ(JsonOf(As("bin", "status shown")).at("user"), "daemon");
  ExpectFailure(As("bin", "kill shown"), 1, "but not stop");
  ExpectFailure(As("bin", "submit -q run -- true"), 1, "may not submit to queue run");
  ExpectFailure(As("daemon", "queues --drain run"), 1, "is not an administrator");
  ExpectFailure(As("nobody", "queues --reload"), 1, "only an administrator");
  ExpectFailure(As("nobody", "kill own"), 1, "there is no");
  EXPECT_TRUE(JsonOf("spillway jobs --state killed").empty());
  Output(As("bin", "submit --wait -n own --view-acl '*' --memory 48M -- true"));
  EXPECT_EQ(JsonOf(As("daemon", "status own")).at("id"), 1);
  Output(As("bin", "kill shared") + " && " + As("nobody", "kill ruled") + " && " +
         As("daemon", "kill own"));
  EXPECT_EQ(JsonOf("spillway jobs --state killed").size(), 3);
}

TEST_F(AccessTest, ATokenGivesTheRightsOfItsUserWhateverNameIsClaimed) {
  ServeHttp("users = daemon,bin");
  WriteWorkflow("app", {{"who", "id -un > who"}});
  WriteWorkflow("closed", {{"who", "true"}});
  Output("chmod -R a+rX app; chmod 700 closed");
  const auto submit = [&](const std::string& folder) {
    return Ask(
        "/oozie/v1/jobs?action=start&user.name=root&doAs=root",
        Configuration({{"user.name", "root"}, {"oozie.wf.application.path", files_ / folder}}));
  };
  token_ = Split(Output(As("daemon", "token"))).at(0);
  EXPECT_THAT(submit("closed").body, HasSubstr("Permission denied"));
  ASSERT_EQ(submit("app").status, 201);
  EXPECT_EQ(Output("spillway wait 1; cat who"), "daemon\n");

  token_ = Split(Output(As("bin", "token"))).at(0);
  for (const char* path :
       {"/oozie/v1/job/1", "/oozie/v1/job/1?show=log", "/job/1", "/job/2", "/job/2/report"})
    EXPECT_EQ(Ask(path).status, 404) << path;
  EXPECT_EQ(Ask("/oozie/v1/job/1?action=kill", "-X PUT").status, 404);
  EXPECT_EQ(Ask("/oozie/v1/jobs").json().at("total"), 0);
  EXPECT_THAT(Ask("/").body, ::testing::Not(HasSubstr("daemon")));

  Output("sed -i s/daemon,bin/daemon/ $SPILLWAY_HOME/spillway.ini; spillway queues --reload");
  EXPECT_EQ(Ask("/").status, 403);
}

}  // namespace
}  // namespace spillway::test
