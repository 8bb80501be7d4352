// Builds the texts of definitions.
#pragma once

#include <string>

namespace spillway::test {

// It begins at `first`, and has the nodes "end" and "fail" too. `nodes` is on line 2.
inline std::string App(const std::string& first, const std::string& nodes) {
  return R"(<workflow-app name="app" xmlns="uri:oozie:workflow:1.0"><start to=")" + first +
         "\"/>\n" + nodes +
         R"(<kill name="fail"><message>${wf:lastErrorNode()} failed</message></kill>)"
         R"(<end name="end"/></workflow-app>)";
}

inline std::string Action(const std::string& name, const std::string& body,
                          const std::string& ok = "end", const std::string& error = "fail",
                          const std::string& attributes = "") {
  return "<action name='" + name + "' " + attributes + '>' + body + "<ok to='" + ok +
         "'/><error to='" + error + "'/></action>\n";
}

inline std::string Script(const std::string& script, const std::string& more = "") {
  return "<shell><exec>sh</exec><argument>-c</argument><argument><![CDATA[" + script +
         "]]></argument>" + more + "</shell>";
}

inline std::string Decision(const std::string& name, const std::string& condition,
                            const std::string& if_true, const std::string& otherwise) {
  return "<decision name='" + name + "'><switch><case to='" + if_true + "'>" + condition +
         "</case><default to='" + otherwise + "'/></switch></decision>\n";
}

inline std::string Fork(const std::string& name, const std::string& one, const std::string& other) {
  return "<fork name='" + name + "'><path start='" + one + "'/><path start='" + other +
         "'/></fork>\n";
}

inline std::string Join(const std::string& name, const std::string& next) {
  return "<join name='" + name + "' to='" + next + "'/>\n";
}

inline std::string Property(const std::string& name, const std::string& value) {
  return "<property><name>" + name + "</name><value>" + value + "</value></property>";
}

inline std::string SubWorkflow(const std::string& path, const std::string& more = "") {
  return "<sub-workflow><app-path>" + path + "</app-path>" + more + "</sub-workflow>";
}

// A line of a job list.
inline std::string ScriptLine(const std::string& number, const std::string& script) {
  return number + "\tsh\t-\t-\t-c '" + script + "'\n";
}

}  // namespace spillway::test
