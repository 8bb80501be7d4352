// Runs the real server in a home of its own.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "home_test.h"

namespace spillway::test {

class ServerTest : public HomeTest {
 protected:
  // Jobs would outlive the server.
  ~ServerTest() override {
    for (const auto& entry : JsonOf("spillway jobs --all --state prep,running,suspended")) {
      Try("spillway kill " + entry.at("id").dump());
    }
  }

  // A server that is running is killed first. `settings` begins in [server].
  void Serve(const std::string& settings = "cores = 4") {
    home_.Write("spillway.ini", "[server]\ncgroup = off\n" + settings + '\n');
    Restart();
  }

  void Restart() {
    server_.reset();
    server_.emplace(files_.path(), "exec " + program_ + " serve 2> '" + home_ / "said" + "'");
    std::string said;
    ASSERT_TRUE(Eventually([&] {
      return std::filesystem::exists(home_ / "said") && (said = home_.Read("said")).ends_with('\n');
    }));
    std::filesystem::remove(home_ / "said");
    ASSERT_THAT(said, ::testing::HasSubstr("sharing"));
  }

  std::string Submit(const std::string& arguments) const {
    return Split(Output("spillway submit " + arguments) + '\n').front();
  }

  bool Reaches(const std::string& id, const std::string& state) const {
    return Eventually([&] { return StatusOf(id).at("state") == state; });
  }

  // A script that says it has started, and then waits for a file.
  static std::string Gated(const std::string& name) {
    return "echo x >> " + name + ".runs; until [ -e " + name + ".go ]; do sleep 0.02; done";
  }

  // An application in which each action is a script that leads to the next.
  void WriteWorkflow(const std::string& folder,
                     const std::vector<std::pair<std::string, std::string>>& scripts) const {
    std::string xml = R"(<workflow-app xmlns="uri:oozie:workflow:1.0" name=")" + folder +
                      R"("><start to=")" + scripts.front().first + "\"/>";
    for (std::size_t i = 0; i < scripts.size(); ++i) {
      xml += "<action name=\"" + scripts[i].first +
             "\"><shell><exec>sh</exec><argument>-c</argument><argument><![CDATA[cd " +
             files_.path() + "; " + scripts[i].second +
             "]]></argument><env-var>WORD=${wf:conf('word')}</env-var></shell><ok to=\"" +
             (i + 1 < scripts.size() ? scripts[i + 1].first : "end") +
             R"("/><error to="fail"/></action>)";
    }
    files_.Write(
        folder + "/workflow.xml",
        xml +
            R"(<kill name="fail"><message>it failed</message></kill><end name="end"/></workflow-app>)");
  }

  std::string program_ = "spillway";
  std::optional<Shell> server_;
};

}  // namespace spillway::test
