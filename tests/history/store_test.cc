#include "history/store.h"

#include <array>
#include <filesystem>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "assertions.h"
#include "history/schema.h"
#include "scratch_directory.h"

namespace spillway::history {
namespace {

using test::Fails;
using ::testing::ElementsAre;

constexpr std::array<const char*, 3> kSampleMigrations = {
    "CREATE TABLE t (a INTEGER); INSERT INTO t VALUES (7)",
    "ALTER TABLE t ADD COLUMN b TEXT DEFAULT 'new'", "DELETE FROM t; THIS IS NOT SQL"};

class StoreTest : public ::testing::Test {
 protected:
  std::string SampleRowsAt(std::size_t version) const {
    Database database(files_ / "sample.db", std::span(kSampleMigrations).first(version));
    return nlohmann::json(database.Run("SELECT * FROM t", {})).dump();
  }

  Id AddRunning(Entry entry) {
    const Id id = store_.Add({std::move(entry)});
    store_.Begin(id, 1);
    return id;
  }

  std::vector<Id> IdsOf(const Filter& filter) {
    std::vector<Id> ids;
    for (const Entry& entry : store_.List(filter)) ids.push_back(entry.id);
    return ids;
  }

  test::ScratchDirectory files_;
  Store store_{Home(files_ / "home")};
};

TEST_F(StoreTest, AnOlderFormatIsMigratedWholeOrNotAtAll) {
  EXPECT_EQ(SampleRowsAt(1), R"([{"a":7}])");
  EXPECT_TRUE(Fails(ErrorCode::kIo, "syntax error", [&] { SampleRowsAt(3); }));
  EXPECT_EQ(SampleRowsAt(1), R"([{"a":7}])");
  EXPECT_EQ(SampleRowsAt(2), R"([{"a":7,"b":"new"}])");
}

TEST_F(StoreTest, ALaterFormatKeepsTheEntriesAndIsThenRefusedUntouched) {
  const Id id = store_.Add({{.name = "kept"}});
  std::vector<const char*> later(kMigrations.begin(), kMigrations.end());
  later.push_back("ALTER TABLE entries ADD COLUMN colour TEXT");
  Database database(store_.home().database(), later);
  EXPECT_TRUE(Fails(ErrorCode::kBadInput, "is from a later Spillway",
                    [&] { const Store again(store_.home()); }));
  EXPECT_EQ(database.Run("SELECT * FROM entries WHERE id = ?", {id}).at(0).at("name"), "kept");
  EXPECT_EQ(database.Run("PRAGMA user_version", {}).at(0).at("user_version"), later.size());
  EXPECT_EQ(database.Run("PRAGMA journal_mode", {}).at(0).at("journal_mode"), "wal");
}

TEST_F(StoreTest, ADamagedFileIsLeftAloneAndTheMessageSaysWhatToDo) {
  const std::string bytes(5000, 'x');
  files_.Write("other/history.db", bytes);
  EXPECT_TRUE(
      Fails(ErrorCode::kIo, "move it aside", [&] { const Store other{Home(files_ / "other")}; }));
  EXPECT_EQ(files_.Read("other/history.db"), bytes);
}

TEST_F(StoreTest, AnyBytesComeBackAsTheyWent) {
  const std::string bytes("'; --\xff\0\n", 8);
  const Id id = store_.Add({{.name = bytes, .command = {bytes, ""}}, {{bytes, bytes}}});
  EXPECT_EQ(store_.Get(id).name, bytes);
  EXPECT_THAT(store_.Get(id).command, ElementsAre(bytes, ""));
  EXPECT_EQ(store_.DetailsOf(id).settings, (Properties{{bytes, bytes}}));
  EXPECT_THAT(IdsOf({.names = {bytes}}), ElementsAre(id));
}

TEST_F(StoreTest, EachChangeOfStateHappensOnce) {
  const Submission submission{.surroundings = {{"SECRET=1"}}};
  const Id id = store_.Add(submission);
  EXPECT_EQ(store_.Add(submission), id);
  EXPECT_TRUE(store_.Begin(id, 1));
  EXPECT_FALSE(store_.Begin(id, 1));
  EXPECT_TRUE(Fails(ErrorCode::kBadInput, "has not ended", [&] { store_.Add({}, id); }));
  store_.End(id, 1, {State::kSucceeded});
  store_.End(id, 1, {State::kKilled});
  EXPECT_EQ(store_.Get(id).state, State::kSucceeded);
  EXPECT_THAT(store_.SurroundingsOf(id).environment, ElementsAre());
}

TEST_F(StoreTest, AWorkflowsWaitingStepsEndWithIt) {
  const Id workflow = AddRunning({.kind = Kind::kWorkflow});
  const Id step = store_.AddStep(workflow, {.name = "a"}, {.surroundings = {{"SECRET=1"}}});
  store_.End(workflow, 1, {State::kFailed});
  EXPECT_EQ(store_.Get(step).state, State::kKilled);
  EXPECT_THAT(store_.SurroundingsOf(step).environment, ElementsAre());
  EXPECT_TRUE(Fails(ErrorCode::kCancelled, "ended", [&] { store_.AddStep(workflow, {"b"}, {}); }));
}

TEST_F(StoreTest, FiltersChooseAndTheNewestComeFirst) {
  for (const char* name : {"a", "b", "a", "a"}) AddRunning({.name = name});
  store_.End(1, 1, {State::kFailed});
  store_.End(3, 1, {State::kSucceeded});
  EXPECT_THAT(IdsOf({.states = {State::kFailed, State::kSucceeded}}), ElementsAre(3, 1));
  EXPECT_THAT(IdsOf({.states = {State::kRunning}, .names = {"a"}}), ElementsAre(4));
  EXPECT_THAT(IdsOf({.offset = 1, .limit = 2}), ElementsAre(3, 2));
}

TEST_F(StoreTest, ExpiryTakesWhatHasEndedWithItsStepsAndLogs) {
  const Id old = AddRunning({.kind = Kind::kWorkflow});
  const Id live = AddRunning({.kind = Kind::kWorkflow});
  const Id served = AddRunning({.queue = "root.a"});
  const Id old_step = store_.AddStep(old, {.name = "a"}, {});
  const Id live_step = store_.AddStep(live, {.name = "a"}, {});
  for (const Id id : {old_step, live_step, old, served}) {
    store_.Begin(id, 1);
    store_.End(id, 1, {State::kSucceeded});
    test::WriteFile(store_.home().LogFile(id, 1, Log::kOut), "text");
  }
  const Instant cutoff = Now() + 1;
  const Id recent = AddRunning({});
  store_.End(recent, 1, {State::kSucceeded});

  store_.Expire(cutoff, false);
  EXPECT_THAT(IdsOf({}), ElementsAre(recent, live_step, served, live));
  EXPECT_THAT(store_.NodesOf(old), ElementsAre());
  store_.Expire(cutoff, true);
  EXPECT_THAT(files_.List("home/logs"), ElementsAre(std::to_string(live_step) + ".1.out"));
}

}  // namespace
}  // namespace spillway::history
