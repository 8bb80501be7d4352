#include "server/settings.h"

#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <spillway/error.h>

#include "scratch_directory.h"

namespace spillway::server {
namespace {

class SettingsTest : public ::testing::Test {
 protected:
  ServerSettings Read(const std::string& text) const {
    return ReadServerSettings(files_.Write("s.ini", text), false, {100, std::int64_t{100} << 30});
  }

  void ExpectRefused(const std::string& text, const std::string& cause) const {
    EXPECT_THAT([&] { Read(text); }, ::testing::ThrowsMessage<Error>(::testing::HasSubstr(cause)))
        << text;
  }

  test::ScratchDirectory files_;
};

TEST_F(SettingsTest, WithoutAnyThereIsOneQueueAndNobodyElseGetsIn) {
  const ServerSettings settings = Read("");
  EXPECT_EQ(settings.tree.queues[UsualLeaf(settings.tree, "anyone")].name, "default");
  EXPECT_TRUE(settings.users.empty());
  EXPECT_FALSE(settings.http_port);
  EXPECT_EQ(settings.tree.queues[1].preempt_after, kUnlimited);
}

TEST_F(SettingsTest, CapacitiesArePercentagesOfTheParent) {
  const QueueTree tree =
      Read(
          "\xEF\xBB\xBF; as Notepad saves it\r\n[Queue root]\r\nPolicy = Capacity\r\n\r\n"
          "[queue etl]\r\ncapacity: 60%\r\nMAX_CORES = 80 %\r\n[queue etl.a]\r\ncapacity = 25\r\n"
          "user-limit-factor = 2\r\n[queue root.etl.b]\r\n  capacity = 75\r\n[queue "
          "adhoc]\r\ncapacity=40\r\n")
          .tree;
  EXPECT_EQ(tree.queues[LeafNamed(tree, "etl.a")].guaranteed_cores, 15);
  EXPECT_EQ(tree.CeilingOf(LeafNamed(tree, "a")).cores, 30);
  EXPECT_EQ(tree.CeilingOf(LeafNamed(tree, "root.etl.b")).cores, 80);
  EXPECT_EQ(tree.CeilingOf(LeafNamed(tree, "adhoc")).cores, 100);
  EXPECT_THROW(LeafNamed(tree, "etl"), Error);
}

TEST_F(SettingsTest, AMistakeIsNamedWithItsLine) {
  ExpectRefused("[queue a]\nwieght = 2\n", "s.ini:2: [queue] has no key wieght");
  ExpectRefused("cores = 2\n", "s.ini:1: settings belong under");
  ExpectRefused("[server]\nmemory = 64\n", "s.ini:2: memory is a size with a unit");
  ExpectRefused("[queue a]\ncapacity = 50\n", "needs policy = capacity");
  ExpectRefused(
      "[queue root]\npolicy = capacity\n[queue a]\ncapacity = 50\n[queue b]\ncapacity = 40\n",
      "come to 90%");
  ExpectRefused("[queue a]\nmin-cores = 5\nmax-cores = 4\n", "minimum above its maximum");
  ExpectRefused("[queue a b]\n", "a queue's name is letters");
  ExpectRefused("[schedule s]\ncron = @daily\n", "s.ini:1: a schedule needs workflow");
  ExpectRefused("[schedule s]\nworkflow = w\ncron = 61 * * * *\n", "s.ini:3: cron's minute");
  ExpectRefused("[schedule s]\nworkflow = w\nqueue = gone\n", "there is no queue \"gone\"");
}

TEST_F(SettingsTest, RightsOnAQueueExtendToThoseBelow) {
  const QueueTree tree =
      Read("[queue open]\n[queue etl]\nadmin-acl = @ops\n[queue etl.a]\nsubmit-acl = first\n").tree;
  const std::size_t closed = LeafNamed(tree, "a");
  const Caller first{.name = "first"};
  const Caller second{.name = "second"};
  const Caller administrator{.name = "third", .groups = {"ops"}};
  EXPECT_TRUE(tree.MaySubmit(second, LeafNamed(tree, "open")));
  EXPECT_FALSE(tree.MaySubmit(second, closed));
  EXPECT_TRUE(tree.MaySubmit(first, closed));
  EXPECT_FALSE(tree.MayAdminister(first, closed));
  EXPECT_TRUE(tree.MayAdminister(administrator, closed));
  EXPECT_FALSE(tree.MayAdminister(administrator, 0));
}

TEST(AclTest, UsersComeBeforeABlankAndGroupsAfterIt) {
  const Caller caller{.name = "u", .groups = {"g"}};
  for (const char* admitting : {"*", "u", "x,u", "x, u", "x g", " g", "x,y h,g", "@g", "x, @g"}) {
    EXPECT_TRUE(Acl(admitting).Admits(caller)) << admitting;
  }
  for (const char* refusing : {"", " ", "g", "x u", "uu", "@u"})
    EXPECT_FALSE(Acl(refusing).Admits(caller)) << refusing;
  EXPECT_THROW(Acl("a b c"), Error);
}

}  // namespace
}  // namespace spillway::server
