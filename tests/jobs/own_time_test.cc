// A time field that no flag declares.
#include <gtest/gtest.h>

#include "program_test.h"

namespace spillway::test {
namespace {

using OwnTime = ProgramTest;

TEST_F(OwnTime, OrdersRecordsAsInstantsAndStaysAsWritten) {
  files_.Write("a.csv", "ts,what\n2026-09-01T09:00:00Z,late\n2026-09-01T10:00:00+08:00,early\n");
  EXPECT_EQ(Output("spillway sort --by ts --select ts --no-header a.csv"),
            "2026-09-01T10:00:00+08:00\n2026-09-01T09:00:00Z\n");
  EXPECT_EQ(Output("spillway agg --first what --last what --no-header a.csv"), "early\tlate\n");
  EXPECT_EQ(Output("spillway filter --where 'ts<2026-09-01T05:00:00Z' --select what a.csv"),
            "what\nearly\n");
}

TEST_F(OwnTime, IsNotAFieldOfDurations) {
  files_.Write("a.csv", "time,what\n0.5,one\n0.25,two\n");
  EXPECT_EQ(Output("spillway agg --first what --last what --no-header a.csv"), "one\ttwo\n");
}

}  // namespace
}  // namespace spillway::test
