#include <fcntl.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <future>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <spillway/sink.h>

#include "file.h"
#include "spill_files.h"
#include "support/assertions.h"
#include "support/failing_system.h"
#include "support/fifo.h"
#include "support/random.h"
#include "support/replaced_system.h"
#include "support/scratch_directory.h"

namespace spillway {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;
using test::Fails;

// All but the commit.
SinkPtr Filled(SinkPtr sink) {
  sink->Open(false, 1);
  sink->Write({}, "", "new ");
  sink->Write({}, "", "text");
  sink->Close({});
  return sink;
}

class Sinks : public ::testing::Test {
 protected:
  test::ScratchDirectory scratch_;
};

class SinksOnAnyFileSystem : public Sinks, public ::testing::WithParamInterface<bool> {
  test::FailingSystem system_{test::NeverFails, static_cast<test::FileSystem>(GetParam())};
};
INSTANTIATE_TEST_SUITE_P(, SinksOnAnyFileSystem, ::testing::Bool());

TEST_P(SinksOnAnyFileSystem, AFileIsReplacedOnlyByTheCommitAndKeepsItsMode) {
  const std::string path = scratch_.Write("out", "old");
  fs::permissions(path, fs::perms{0640});
  Filled(OutputFile(path))->Abort();
  const SinkPtr sink = Filled(OutputFile(path));
  EXPECT_EQ(scratch_.Read("out"), "old");
  sink->Commit();
  EXPECT_EQ(scratch_.Read("out"), "new text");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms{0640});
  EXPECT_EQ(scratch_.List(), Names{"out"});
}

TEST_P(SinksOnAnyFileSystem, AReplacedFileKeepsItsOwnerAndGroup) {
  const std::string path = scratch_.Write("out", "old");
  if (chown(path.c_str(), 12, 34) != 0) GTEST_SKIP() << "only root may give a file away";
  Filled(OutputFile(path))->Commit();
  const struct stat status = detail::File::Open(path, O_RDONLY).Status();
  EXPECT_EQ(status.st_uid, 12);
  EXPECT_EQ(status.st_gid, 34);
}

TEST_P(SinksOnAnyFileSystem, AReplacedFileKeepsItsAccessListAndInheritsNone) {
  constexpr auto kNobody = static_cast<std::uint32_t>(ACL_UNDEFINED_ID);
  // The mode shows the mask where the group's rights would be, though the group has none.
  const struct {
    posix_acl_xattr_header header{POSIX_ACL_XATTR_VERSION};
    std::array<posix_acl_xattr_entry, 5> entries{{{ACL_USER_OBJ, ACL_READ | ACL_WRITE, kNobody},
                                                  {ACL_USER, ACL_READ, 12},
                                                  {ACL_GROUP_OBJ, 0, kNobody},
                                                  {ACL_MASK, ACL_READ, kNobody},
                                                  {ACL_OTHER, 0, kNobody}}};
  } list;
  const auto list_bytes = [](const std::string& path) {
    return getxattr(path.c_str(), "system.posix_acl_access", nullptr, 0);
  };
  const std::string listed = scratch_.Write("listed", "old");
  const std::string plain = scratch_.Write("plain", "old");
  if (setxattr(listed.c_str(), "system.posix_acl_access", &list, sizeof list, 0) != 0) {
    GTEST_SKIP() << "this file system has no access control lists";
  }
  Filled(OutputFile(listed))->Commit();
  EXPECT_EQ(list_bytes(listed), sizeof list);
  ASSERT_EQ(setxattr(scratch_.path().c_str(), "system.posix_acl_default", &list, sizeof list, 0),
            0);
  Filled(OutputFile(plain))->Commit();
  EXPECT_EQ(list_bytes(plain), -1);
}

TEST_P(SinksOnAnyFileSystem, TemporaryDataHasNoNameAndOnlyItsOwnerMayReadIt) {
  const mode_t old_mask = umask(0);
  const struct stat status = detail::CreateUnnamed(scratch_.path(), "a spill").Status();
  umask(old_mask);
  EXPECT_EQ(status.st_mode & 0777, 0600);
  EXPECT_EQ(status.st_nlink, 0);
}

TEST_P(SinksOnAnyFileSystem, ADirectoryAppearsWholeWithEveryPart) {
  const SinkPtr sink = OutputDirectory(scratch_ / "made/out/");
  sink->Open(false, 2);
  sink->Write({.from_map = true}, "bad", "from a mapper");
  sink->Write({.partition = 1}, "", "main");
  sink->Write({.partition = 1}, "extra", "from a reducer");
  for (const Part part : {Part{.from_map = true}, Part{}, Part{.partition = 1}}) sink->Close(part);
  EXPECT_FALSE(fs::exists(scratch_ / "made/out"));
  sink->Commit();
  EXPECT_EQ(scratch_.List("made"), Names{"out"});
  EXPECT_EQ(scratch_.List("made/out"),
            (Names{"_SUCCESS", "bad-m-00000", "extra-r-00001", "part-r-00000", "part-r-00001"}));
  EXPECT_EQ(scratch_.Read("made/out/part-r-00000"), "");
  EXPECT_EQ(scratch_.Read("made/out/part-r-00001"), "main");
}

TEST_P(SinksOnAnyFileSystem, ADirectoryThatExistsOrAppearsMeanwhileIsRefused) {
  const SinkPtr sink = Filled(OutputDirectory(scratch_ / "out"));
  fs::create_directory(scratch_ / "out");
  EXPECT_TRUE(Fails(ErrorCode::kIo, "out already exists", [&] { sink->Commit(); }));
  sink->Abort();
  EXPECT_TRUE(Fails(ErrorCode::kIo, "out already exists", [&] { sink->Open(false, 1); }));
  EXPECT_EQ(scratch_.List(), Names{"out"});
  EXPECT_EQ(scratch_.List("out"), Names());
}

TEST_F(Sinks, AnAbortedDirectoryTakesTheParentsItMadeWithIt) {
  fs::create_directory(scratch_ / "kept");
  const test::FailingSystem system([](test::Call call) { return call == test::Call::kRename; });
  const SinkPtr sink = Filled(OutputDirectory(scratch_ / "kept/a/b/out"));
  EXPECT_THROW(sink->Commit(), Error);
  sink->Abort();
  EXPECT_EQ(scratch_.List("kept"), Names());
}

TEST_F(Sinks, LinksAreFollowedEvenToAFileThatIsNotThereYet) {
  fs::create_symlink("target", scratch_ / "link");
  Filled(OutputFile(scratch_ / "link"))->Commit();
  EXPECT_TRUE(fs::is_symlink(scratch_ / "link"));
  EXPECT_EQ(scratch_.Read("target"), "new text");
}

TEST_F(Sinks, APipeIsWrittenDirectly) {
  const std::string fifo = test::MakeFifo(scratch_ / "fifo");
  auto received = std::async(std::launch::async, [&] { return test::ReadFile(fifo); });
  Filled(OutputFile(fifo))->Commit();
  EXPECT_EQ(received.get(), "new text");
  EXPECT_TRUE(fs::is_fifo(fifo));
}

TEST_F(Sinks, StandardOutputIsAddedToUnderEitherName) {
  const auto file = detail::File::Open(scratch_.Write("out", "old "), O_WRONLY | O_APPEND);
  std::fflush(stdout);
  {
    const test::Redirection redirection(STDOUT_FILENO, file.descriptor());
    Filled(StandardOutput())->Commit();
    Filled(OutputFile("/proc/self/fd/1"))->Commit();
  }
  EXPECT_EQ(scratch_.Read("out"), "old new textnew text");
}

TEST_F(Sinks, PiecesOfAnySizeReachAFileWholeAndInOrder) {
  test::Random random;
  const SinkPtr sink = OutputFile(scratch_.Write("named", ""));
  sink->Open(false, 1);
  std::string expected;
  for (const std::size_t bytes : {1, 128 << 10, 0, 70'000, 300'001, 256 << 10}) {
    const std::string piece = random.Bytes(bytes);
    sink->Write({}, "", piece);
    expected += piece;
  }
  sink->Commit();
  EXPECT_TRUE(scratch_.Read("named") == expected);
}

TEST_F(Sinks, JobsThatShareStandardOutputDoNotMixTheirPieces) {
  test::Random random;
  const auto file = detail::File::Open(scratch_.Write("out", ""), O_WRONLY);
  std::string expected;
  std::fflush(stdout);
  {
    const test::Redirection redirection(STDOUT_FILENO, file.descriptor());
    const std::array sinks = {StandardOutput(), StandardOutput()};
    for (const SinkPtr& sink : sinks) sink->Open(false, 1);
    for (std::size_t turn = 0; turn < 12; ++turn) {
      const std::string piece = random.Bytes(random.Pick<std::size_t>({1, 70'000, 300'001}));
      sinks[turn % 2]->Write({}, "", piece);
      expected += piece;
    }
    sinks[0]->Commit();
    sinks[1]->Abort();
  }
  EXPECT_TRUE(scratch_.Read("out") == expected);
}

TEST_F(Sinks, APathThatCannotWorkFailsAtTheStart) {
  scratch_.Write("file", "");
  fs::create_symlink("loop", scratch_ / "loop");
  for (const std::string& path :
       {scratch_ / "absent/out", scratch_ / "file/out", scratch_ / "loop", scratch_.path()}) {
    EXPECT_TRUE(Fails(ErrorCode::kIo, path, [&] { OutputFile(path)->Open(false, 1); }));
  }
  EXPECT_TRUE(Fails(ErrorCode::kIo, "Not a directory",
                    [&] { OutputDirectory(scratch_ / "file/out")->Open(false, 1); }));
  EXPECT_TRUE(Fails(ErrorCode::kIo, "name too long",
                    [&] { OutputDirectory(scratch_ / std::string(300, 'x'))->Open(false, 1); }));
  EXPECT_TRUE(Fails(ErrorCode::kUsage, "no name", [] { OutputDirectory("")->Open(false, 1); }));
}

TEST_F(Sinks, AFullDiskIsReportedWithItsErrorNumber) {
  const Error error = test::ErrorFrom([] { Filled(OutputFile("/dev/full")); });
  EXPECT_STREQ(error.what(), "writing /dev/full: No space left on device");
  EXPECT_EQ(error.system_error(), std::errc::no_space_on_device);
}

TEST_F(Sinks, ControlCharactersInANameDoNotReachTheTerminal) {
  EXPECT_TRUE(Fails(ErrorCode::kIo, R"(a\x0a\x1b\xc2\x9bé/out)",
                    [&] { OutputFile(scratch_ / "a\n\x1b\xc2\x9bé/out")->Open(false, 1); }));
}

}  // namespace
}  // namespace spillway
