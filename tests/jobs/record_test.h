// Runs the record commands on small inputs.
#pragma once

#include <string>
#include <string_view>

#include "program_test.h"

namespace spillway::test {

// A line of the combined format.
inline std::string Hit(const std::string& ip,
                       const std::string& time = "01/Sep/2026:10:00:00 +0000",
                       const std::string& rest = R"("GET / HTTP/1.1" 200 5 "-" "curl")") {
  return ip + " - - [" + time + "] " + rest + '\n';
}

class RecordTest : public ProgramTest {
 protected:
  // The rows that a command prints for the input, with | for a tab and without the header.
  std::string Rows(std::string_view input, const std::string& command) const {
    files_.Write("in", input);
    return Output("spillway " + command + " --no-header in | tr '\\t' '|'");
  }

  // The same rows must come at several split sizes and through a pipe.
  void ExpectRows(std::string_view input, const std::string& command, std::string_view rows) const {
    ASSERT_EQ(Rows(input, command), rows) << command;
    const std::string tiny = std::to_string(7 + input.size() / 300);
    for (const std::string& way : {"--split-size " + tiny + " in", "--split-size 1" + tiny + " in",
                                   "--split-size " + tiny + " < <(cat in)"}) {
      ASSERT_EQ(Output("spillway " + command + " --no-header -j 3 " + way + " | tr '\\t' '|'"),
                rows)
          << command << ' ' << way;
    }
  }
};

}  // namespace spillway::test
