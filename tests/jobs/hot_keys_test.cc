#include <string>

#include "record_test.h"

namespace spillway::test {
namespace {

using ::testing::HasSubstr;

class HotKeys : public ProgramTest {
 protected:
  std::string Report(const std::string& command, const std::string& user = "ann") const {
    std::string lines;
    for (int line = 0; line < 9; ++line)
      lines += "time=2026-09-01T10:15:00Z user=" + user + " op=get\n";
    files_.Write("in", lines);
    return Output("spillway " + command + " --format logfmt -o out --report - in");
  }
};

TEST_F(HotKeys, AreShownAsTheirFields) {
  EXPECT_THAT(Report("agg --by time/1h,user --time time"),
              HasSubstr(">2026-09-01T10:00:00Z | ann<"));
  EXPECT_THAT(Report("agg --by user --distinct op"), HasSubstr(">ann | get<"));
  EXPECT_THAT(Report("sessions --by user,op --time time"), HasSubstr(">ann | get<"));
}

TEST_F(HotKeys, ALongOneIsCutShort) {
  EXPECT_THAT(Report("agg --by user,op --distinct op", std::string(500, 'u')),
              HasSubstr(">" + std::string(200, 'u') + " | (null)<"));
}

}  // namespace
}  // namespace spillway::test
