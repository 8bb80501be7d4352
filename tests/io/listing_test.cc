#include "listing.h"

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "support/assertions.h"
#include "support/fifo.h"
#include "support/scratch_directory.h"

namespace spillway::detail {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;
using test::Fails;

class Listing : public ::testing::Test {
 protected:
  Listing() {
    for (const char* name : {"b.log", "a.txt", "B.txt", "sub/c.log", "sub/deep/d.txt", ".hidden",
                             "_SUCCESS", "_logs/e.log"}) {
      scratch_.Write(name, "text\n");
    }
  }

  Names List(const Names& paths, const Names& include = {}, const Names& exclude = {}) const {
    Files files;
    for (const std::string& path : paths) files.paths.push_back(scratch_ / path);
    files.include = include;
    files.exclude = exclude;
    Names names;
    for (const ListedFile& file : ListFiles(files)) {
      names.push_back(file.path.substr(scratch_.path().size() + 1));
    }
    return names;
  }

  test::ScratchDirectory scratch_;
};

TEST_F(Listing, DirectoriesAreWalkedInByteOrderWithoutHiddenNames) {
  EXPECT_EQ(List({""}), (Names{"B.txt", "a.txt", "b.log", "sub/c.log", "sub/deep/d.txt"}));
}

TEST_F(Listing, ALargeDirectoryKeepsItsOrderWhenSharedOrCutShort) {
  Names expected;
  for (int number = 1000; number < 1600; ++number) {
    const std::string name = "many/" + std::to_string(number);
    scratch_.Write(name + (number % 3 == 0 ? ".log" : ".txt"), "");
    if (number % 3 == 0) expected.push_back(scratch_ / (name + ".log"));
  }
  Files files;
  files.paths = {scratch_ / "many"};
  files.include = {"*.log"};
  const auto backwards = [](std::size_t count, const auto& perform) {
    while (count != 0) perform(--count);
  };
  for (const std::size_t most : {SIZE_MAX, std::size_t{10}}) {
    Names paths;
    for (const ListedFile& file : ListFiles(files, most, backwards)) paths.push_back(file.path);
    expected.resize(std::min(expected.size(), most));
    EXPECT_EQ(paths, expected);
  }
}

TEST_F(Listing, NamedFilesKeepTheirOrderEvenIfHiddenOrRepeated) {
  const Names named = {"b.log", ".hidden", "a.txt", "b.log"};
  EXPECT_EQ(List(named), named);
}

TEST_F(Listing, GlobsExpandInByteOrder) {
  EXPECT_EQ(List({"*.txt"}), (Names{"B.txt", "a.txt"}));
  EXPECT_EQ(List({"[!a].???"}), (Names{"B.txt", "b.log"}));
  EXPECT_EQ(List({"{sub/deep,a.txt}"}), (Names{"a.txt", "sub/deep/d.txt"}));
}

TEST_F(Listing, ANameThatLooksLikeAGlobIsTakenLiterallyIfItExists) {
  scratch_.Write("[ab].txt", "text\n");
  EXPECT_EQ(List({"[ab].txt"}), Names{"[ab].txt"});
}

TEST_F(Listing, AFileFoundTwiceIsListedOnce) {
  fs::create_symlink("c.log", scratch_ / "sub/link");
  fs::create_directory_symlink("..", scratch_ / "sub/deep/loop");
  EXPECT_EQ(List({"sub/deep/d.txt", "sub", "s*/*.log", "sub/c.log"}),
            (Names{"sub/deep/d.txt", "sub/c.log"}));
}

TEST_F(Listing, PatternsChooseByNameOrByPath) {
  EXPECT_EQ(List({""}, {"*.log"}), (Names{"b.log", "sub/c.log"}));
  EXPECT_EQ(List({""}, {"*.log", "d.*"}, {"b*"}), (Names{"sub/c.log", "sub/deep/d.txt"}));
  EXPECT_EQ(List({""}, {}, {"*/sub/*"}), (Names{"B.txt", "a.txt", "b.log"}));
  EXPECT_TRUE(Fails(ErrorCode::kUsage, "leave no file", [&] { List({""}, {"*.csv"}); }));
}

TEST_F(Listing, PathsThatLeadNowhereAreNamed) {
  EXPECT_TRUE(Fails(ErrorCode::kIo, "absent: No such file", [&] { List({"a.txt", "absent"}); }));
  EXPECT_TRUE(
      Fails(ErrorCode::kIo, "no file matches " + scratch_ / "*.csv", [&] { List({"*.csv"}); }));
  fs::create_symlink("absent", scratch_ / "sub/dangling");
  EXPECT_TRUE(Fails(ErrorCode::kIo, "sub/dangling", [&] { List({"sub"}); }));
  EXPECT_EQ(List({"sub"}, {"*.log"}), Names{"sub/c.log"});
}

TEST_F(Listing, AnEmptyDirectoryHasNoFiles) {
  fs::create_directory(scratch_ / "empty");
  EXPECT_EQ(List({"empty"}), Names());
}

TEST_F(Listing, APipeIsReadOnlyIfNamed) {
  const std::string fifo = test::MakeFifo(scratch_ / "sub/deep/fifo");
  EXPECT_EQ(List({"sub/deep"}), Names{"sub/deep/d.txt"});
  EXPECT_TRUE(ListFiles(fifo).at(0).is_stream);
}

TEST_F(Listing, AFileWhoseSizeMeansNothingIsAStream) {
  EXPECT_TRUE(ListFiles("/proc/self/status").at(0).is_stream);
}

}  // namespace
}  // namespace spillway::detail
