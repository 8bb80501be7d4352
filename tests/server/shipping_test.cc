#include "server/client/shipping.h"

#include <filesystem>
#include <string>

#include "server_test.h"

namespace spillway::test {
namespace {

using ::testing::ElementsAre;

TEST(ShippingTest, ArgumentsThatNameAShippedFileNameItsSnapshotUnlessItIsWritten) {
  const server::Shipping shipping({"spillway", "agg", "./in", "--lookup", "d/t.csv:id", "--conf=in",
                                   "-o", "in", "--where", "f=in"},
                                  {"in", "d/t.csv#table"});
  EXPECT_THAT(shipping.CommandFor("/s"),
              ElementsAre("spillway", "agg", "/s/in", "--lookup", "/s/table:id", "--conf=/s/in",
                          "-o", "in", "--where", "f=in"));
}

TEST_F(ServerTest, AJobGetsItsFilesAsTheyWereWhenItWasSubmitted) {
  Serve("cores = 1");
  Submit("-- sh -c '" + Gated("a") + "'");
  files_.Write("lib/deep/word", "old\n");
  files_.Write("in", "line\n");
  Output(
      R"(printf '#!/bin/sh\ncat "$SPILLWAY_FILES/code/deep/word"\n' > run; printf '#!/bin/sh\nsed s/^/old-/\n' > map; chmod +x run map)");
  Submit("-n script --files run,lib#code -- ./run");
  Submit("-n inner --files lib -- cat lib/deep/word");
  Submit("-- streaming -files map -mapper map -reducer NONE -input in -output out");
  EXPECT_EQ(Output("echo new > lib/deep/word; rm run map; touch a.go; spillway wait script "
                   "streaming; spillway logs inner; spillway logs script; cat out/part*"),
            "old\nold\nold-line\t\n");
  ExpectFailure("spillway submit --files gone -- true", 1, "shipping");
  ExpectFailure("spillway submit --files /dev/null -- true", 2, "neither a file nor a directory");
}

class FileCacheTest : public ::testing::Test {
 protected:
  // Returns the snapshot's path.
  std::string Ship(const std::string& token, const std::string& text) const {
    return server::FileCache(cache_.path(), 10).Snapshot(token, {{"f", files_.Write("f", text)}}) /
           "f";
  }

  std::vector<std::string> ObjectsAfterEviction(const history::Words& unfinished = {}) const {
    server::FileCache(cache_.path(), 10).Evict([&](const history::Words&) { return unfinished; });
    std::vector<std::string> texts;
    for (const std::string& name : cache_.List("objects"))
      texts.push_back(cache_.Read("objects/" + name));
    std::ranges::sort(texts);
    return texts;
  }

  ScratchDirectory files_, cache_;
};

TEST_F(FileCacheTest, EqualContentsAreKeptOnceAndADamagedCopyIsNotUsedAgain) {
  const std::string first = Ship("1", "same");
  EXPECT_TRUE(std::filesystem::equivalent(first, Ship("2", "same")));
  std::filesystem::permissions(first, std::filesystem::perms::owner_all);
  WriteFile(first, "harm");
  EXPECT_EQ(ReadFile(Ship("3", "same")), "same");
  EXPECT_THROW(Ship("4", "more than all"), Error);
}

TEST_F(FileCacheTest, EvictionTakesTheLeastRecentlyUsedAndNothingThatAJobNeeds) {
  for (const std::string token : {"a", "b", "c", "d"}) Ship(token, std::string(4, token[0]));
  EXPECT_THAT(ObjectsAfterEviction({"b", "d"}), ElementsAre("bbbb", "dddd"));
  EXPECT_THAT(cache_.List("jobs"), ElementsAre("b", "d"));
  for (const std::string token : {"b", "e"}) {
    // Further apart than the ticks of a file system's clock.
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    Ship(token + "2", std::string(4, token[0]));
  }
  EXPECT_THAT(ObjectsAfterEviction(), ElementsAre("bbbb", "eeee"));

  server::FileCache submitting(cache_.path(), 10);
  submitting.Snapshot("new", {{"f", files_.Write("f", "not yet in")}});
  EXPECT_THAT(ObjectsAfterEviction(), ElementsAre("not yet in"));
}

}  // namespace
}  // namespace spillway::test
