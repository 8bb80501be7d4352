// Kills the engine just before and just after each change to the history, and after each rename.
#include <sqlite3.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "common/programs.h"
#include "definitions.h"
#include "history/local_service.h"
#include "home_test.h"
#include "replaced_system.h"
#include "sanitizers.h"
#include "workflow/workflow_command.h"

namespace spillway::test {
namespace {

// Sanitized programs are slow to start.
constexpr int kMomentsApart = kIsSanitized ? 3 : 1;

int moments_left = 0;
bool is_committing = false;

void PassMoment() {
  if (moments_left-- == 0) (void)std::raise(SIGKILL);
}

int WatchCommits(sqlite3* connection, char**, const sqlite3_api_routines*) {
  const auto before_commit = [](void*) {
    PassMoment();
    is_committing = true;
    return 0;
  };
  const auto after_statement = [](unsigned, void*, void*, void*) {
    if (std::exchange(is_committing, false)) PassMoment();
    return 0;
  };
  sqlite3_commit_hook(connection, before_commit, nullptr);
  return sqlite3_trace_v2(connection, SQLITE_TRACE_PROFILE, after_statement, nullptr);
}

class WatchedRenames final : public ReplacedSystem {
  int Rename(const char* from, const char* to, unsigned flags) override {
    const int result = ReplacedSystem::Rename(from, to, flags);
    PassMoment();
    return result;
  }
};

class CrashTest : public HomeTest {
 protected:
  // Whether the run lasted until that moment.
  bool IsKilledAt(int moment) const {
    const pid_t engine = fork();
    if (engine == 0) {
      (void)std::signal(SIGPIPE, SIG_IGN);
      moments_left = moment;
      sqlite3_auto_extension(reinterpret_cast<void (*)()>(WatchCommits));
      const WatchedRenames renames;
      std::vector<std::string> words = {"workflow", "run", files_ / "work"};
      _exit(workflow::WorkflowMain(3, tools::ExecList(words).data()));
    }
    int status = 0;
    waitpid(engine, &status, 0);
    EXPECT_TRUE(WIFSIGNALED(status) ? WTERMSIG(status) == SIGKILL : status == 0) << status;
    return WIFSIGNALED(status);
  }

  // Each test's connection is closed before the next fork, which SQLite requires.
  std::vector<history::Entry> EntriesAfter(history::Id id) const {
    history::LocalService service{history::Home(home_.path())};
    std::vector<history::Entry> entries = service.List({.limit = -1});
    std::erase_if(entries, [&](const history::Entry& entry) { return entry.id <= id; });
    return entries;
  }

  // Starts from a copy of "app" each time. `summary` is a script that prints the result.
  void Sweep(const std::string& summary, const std::string& expected, int least_moments) const {
    history::Id last = 0;
    int moment = 0;
    for (bool is_killed = true; is_killed && !HasFailure(); moment += kMomentsApart) {
      SCOPED_TRACE("moment " + std::to_string(moment));
      std::filesystem::remove_all(files_ / "work");
      std::filesystem::copy(files_ / "app", files_ / "work",
                            std::filesystem::copy_options::recursive);
      EntriesAfter(last);  // So that making the history takes none of the moments.
      is_killed = IsKilledAt(moment);

      // Its steps may still be stopping, as they would be for a user.
      const std::vector<history::Entry> before = EntriesAfter(last);
      const std::string again = before.empty() ? "run" : "resume";
      const Outcome outcome = Try("spillway workflow " + again + " work && cd work && " + summary);
      EXPECT_EQ(outcome.out, expected) << outcome.err;

      std::map<history::Id, history::Entry> after;
      for (const history::Entry& entry : EntriesAfter(last)) after[entry.id] = entry;
      for (const history::Entry& entry : before) {
        if (entry.state != history::State::kSucceeded) continue;
        EXPECT_EQ(after.at(entry.id).attempts, entry.attempts) << entry.name << " ran twice";
      }
      ASSERT_FALSE(after.empty());
      EXPECT_EQ(after.begin()->second.state, history::State::kSucceeded);
      last = after.rbegin()->first;
    }
    EXPECT_GE(moment, least_moments);
  }
};

TEST_F(CrashTest, AJobListResumesFromEveryMomentToTheSameOutput) {
  files_.Write("app/in", "b a\nb\n");
  files_.Write("app/out/counts/part", "yesterday\n");
  files_.Write("app/out/counts/_SUCCESS", "");
  files_.Write("app/pipeline.joblist",
               "01001\twordcount\tin\tout/counts\n01002\tsort\tout/counts\tout/sorted\t-r\n" +
                   ScriptLine("02001", "echo other > other"));
  Sweep("cat out/sorted/part* out/.earlier/*/part other && ls -A out",
        "b\t2\na\t1\nyesterday\nother\n.earlier\ncounts\nsorted\n", 19);
}

TEST_F(CrashTest, AnOozieWorkflowResumesFromEveryMomentToTheSameOutput) {
  files_.Write("app/new/data", "today\n");
  files_.Write("app/live/data", "yesterday\n");
  files_.Write("app/child/workflow.xml",
               App("tell", Action("tell", Script("echo $0 > told", "<argument>${x}</argument>"))));
  const std::string passed = Property("x", "${wf:actionData('ask').key}-${wf:errorCode('try')}");
  files_.Write(
      "app/workflow.xml",
      App("is-new",
          Decision("is-new", "${fs:exists('new')}", "f", "fail") + Fork("f", "swap", "ask") +
              Action("swap", "<fs><delete path='live'/><move source='new' target='live'/></fs>",
                     "j") +
              Action("ask", Script("echo key=answer", "<capture-output/>"), "try") +
              Action("try", Script("exit 4"), "fail", "j") + Join("j", "sub") +
              Action("sub",
                     SubWorkflow("child", "<configuration>" + passed + "</configuration>"))));
  Sweep("cat live/data child/told && ls", "today\nanswer-4\nchild\nlive\nworkflow.xml\n", 40);
}

}  // namespace
}  // namespace spillway::test
