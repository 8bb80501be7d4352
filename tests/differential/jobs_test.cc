#include <gtest/gtest.h>

#include "cases.h"
#include "random_jobs.h"

namespace spillway::test {
namespace {

TEST(RandomCases, JobsAgreeWithPlainCode) { ForEachCase(1000, 70'000, CheckRandomJob); }

}  // namespace
}  // namespace spillway::test
