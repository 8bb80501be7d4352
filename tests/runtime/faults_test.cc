// Jobs on a system that fails, and on files that change.
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <spillway/scratch_file.h>

#include "plain_jobs.h"
#include "support/assertions.h"
#include "support/failing_system.h"
#include "support/fifo.h"
#include "support/long_tests.h"
#include "support/scratch_directory.h"
#include "variations.h"

namespace spillway::test {
namespace {

namespace fs = std::filesystem;
using ::testing::AnyOf;
using ::testing::HasSubstr;
using ::testing::Not;
using Names = std::vector<std::string>;

enum class Fault : bool { kOnce, kFromThenOn };

// Fails the call with this number.
class FailingAt {
 public:
  FailingAt(int step, Fault fault, FileSystem file_system)
      : step_(step),
        system_(
            [=, this](Call) {
              const int call = calls_++;
              return fault == Fault::kOnce ? call == step : call >= step;
            },
            file_system) {}

  bool fired() const { return calls_ > step_; }

 private:
  int step_;
  std::atomic<int> calls_ = 0;
  FailingSystem system_;
};

// Interrupts every other call that may block, and cuts transfers short.
class HaltingSystem final : public ReplacedSystem {
  static constexpr std::size_t kMostBytes = 100;

  bool Interrupts() {
    errno = EINTR;
    return ++calls_ % 2 == 0;
  }
  int Open(const char* path, int flags, mode_t mode) override {
    return Interrupts() ? -1 : SystemCalls::Open(path, flags, mode);
  }
  int Sync(int descriptor) override { return Interrupts() ? -1 : SystemCalls::Sync(descriptor); }
  ssize_t Read(int descriptor, char* to, std::size_t bytes, off_t offset) override {
    return Interrupts() ? -1
                        : SystemCalls::Read(descriptor, to, std::min(bytes, kMostBytes), offset);
  }
  ssize_t Write(int descriptor, const char* from, std::size_t bytes, off_t offset) override {
    return Interrupts() ? -1
                        : SystemCalls::Write(descriptor, from, std::min(bytes, kMostBytes), offset);
  }

  std::atomic<int> calls_ = 0;
};

class SystemThatWritesNothing final : public ReplacedSystem {
  ssize_t Write(int, const char*, std::size_t, off_t) override { return 0; }
};

// Alters one of the bytes that are written at an offset, which only temporary data is.
class CorruptingSystem final : public ReplacedSystem {
 public:
  explicit CorruptingSystem(std::size_t position) : position_(position) {}

  bool fired() const { return written_ > position_; }

 private:
  ssize_t Write(int descriptor, const char* from, std::size_t bytes, off_t offset) override {
    std::string altered(from, bytes);
    if (offset >= 0) {
      if (const std::size_t at = position_ - written_.fetch_add(bytes); at < bytes)
        altered[at] ^= 1;
    }
    return SystemCalls::Write(descriptor, altered.data(), bytes, offset);
  }

  std::size_t position_;
  std::atomic<std::size_t> written_ = 0;
};

// Knows what a loss of power would leave: only what was synced, and perhaps some newer names.
class ForgetfulSystem final : public FailingSystem {
 public:
  using Tree = std::map<std::string, std::string>;

  ForgetfulSystem(std::string root, FileSystem file_system)
      : FailingSystem([this](Call) { return Crash(), false; }, file_system),
        root_(std::move(root)) {
    for (const fs::path& path : fs::directory_iterator(root_)) Persist(path);
    Persist(root_);
  }

  Tree Synced() const {
    Tree tree;
    Add(tree, "", entries_.at(StatusOf(root_).st_ino), named_bytes_);
    return tree;
  }

  // Each state of `name` that a crash could have left so far.
  std::set<Tree> StatesOf(const std::string& name) const {
    std::set<Tree> states;
    for (Tree tree : crashes_) {
      std::erase_if(tree, [&](const auto& file) { return !file.first.starts_with(name); });
      states.insert(tree);
    }
    return states;
  }

 private:
  using Entries = std::map<std::string, ino_t>;
  using Contents = std::map<ino_t, std::string>;

  static struct stat StatusOf(const fs::path& path) {
    struct stat status{};
    stat(path.c_str(), &status);
    return status;
  }

  static Entries List(const fs::path& directory) {
    Entries entries;
    for (const fs::path& path : fs::directory_iterator(directory)) {
      entries[path.filename()] = StatusOf(path).st_ino;
    }
    return entries;
  }

  void Persist(const fs::path& path) {
    held_open_.emplace_back(path);
    const struct stat status = StatusOf(path);
    if (S_ISDIR(status.st_mode)) {
      entries_[status.st_ino] = List(path);
      return;
    }
    bytes_[status.st_ino] = ReadFile(path);
    // A file that was synced without a name is safe only once the journal takes in its new name.
    if (status.st_nlink != 0) named_bytes_[status.st_ino] = bytes_[status.st_ino];
  }

  void Add(Tree& tree, const std::string& prefix, const Entries& entries,
           const Contents& contents) const {
    for (const auto& [name, inode] : entries) {
      if (entries_.contains(inode)) {
        Add(tree, prefix + name + '/', entries_.at(inode), contents);
      } else {
        tree[prefix + name] = contents.contains(inode) ? contents.at(inode) : "";
      }
    }
  }

  void Crash() {
    Tree with_new_names;
    Add(with_new_names, "", List(root_), bytes_);
    crashes_.insert({Synced(), with_new_names});
  }

  int Sync(int descriptor) override {
    Crash();
    Persist("/proc/self/fd/" + std::to_string(descriptor));
    Crash();
    return 0;
  }

  std::string root_;
  std::vector<std::ifstream> held_open_;  // So that no new file takes a known inode.
  std::map<ino_t, Entries> entries_;
  Contents bytes_;
  Contents named_bytes_;
  std::set<Tree> crashes_;
};

std::ptrdiff_t OpenDescriptors() {
  return std::distance(fs::directory_iterator("/proc/self/fd"), {});
}

class Faults : public ::testing::Test {
 protected:
  // Moves a fault through every system call of a job. `check` is told whether the job claims to
  // have written its output.
  void Sweep(Options options, const std::function<SinkPtr()>& prepare,
             const std::function<void(bool is_written)>& check) {
    options.temp_dir = scratch_.path();
    for (const auto& [threads, fault, file_system] :
         {std::tuple(1, Fault::kOnce, FileSystem::kLocal),
          std::tuple(1, Fault::kFromThenOn, FileSystem::kLocal),
          std::tuple(4, Fault::kOnce, FileSystem::kLikeNfs)}) {
      options.threads = threads;
      const std::ptrdiff_t descriptors = OpenDescriptors();
      int step = 0;
      for (bool fired = true; fired && !HasFailure(); ++step) {
        SCOPED_TRACE(::testing::Message() << "step " << step << " on " << threads << " threads");
        const SinkPtr sink = prepare();
        const FailingAt system(step, fault, file_system);
        try {
          EXPECT_GT(CountWords(input_, sink, options).merge_passes, 2);
          check(true);
        } catch (const Error& error) {
          EXPECT_TRUE(system.fired());
          EXPECT_EQ(error.code(), ErrorCode::kIo) << error.what();
          check(std::string_view(error.what()).contains("was written"));
        }
        fired = system.fired();
        EXPECT_EQ(OpenDescriptors(), descriptors);
        EXPECT_THAT(ReadFile("/proc/self/maps"),
                    Not(AnyOf(HasSubstr(scratch_.path()), HasSubstr("/dev/zero"))));
      }
      EXPECT_GT(step, 30);
    }
  }

  void SweepOverFile(const Options& options) {
    Sweep(
        options, [&] { return OutputFile(scratch_.Write("out", "old")); },
        [&](bool is_written) {
          EXPECT_TRUE(ReadFile(out_) == (is_written ? expected_ : "old"));
          EXPECT_EQ(scratch_.List(), (Names{"input", "out"}));
        });
  }

  void UseInput(const std::string& text) {
    WriteFile(input_, text);
    expected_ = AsText(ExpectedCounts(text));
  }

  static Options FewerBlocks() {
    Options options = TinySizes(1);
    options.run_block_bytes = 1000;
    return options;
  }

  Random random_;
  ScratchDirectory scratch_;
  const std::string text_ = RandomLines(random_, 400);
  std::string expected_ = AsText(ExpectedCounts(text_));
  const std::string input_ = scratch_.Write("input", text_);
  const std::string out_ = scratch_ / "out";
};

TEST_F(Faults, AnOutputFileIsOldOrWholeWhicheverCallFails) {
  SweepOverFile(FewerBlocks());
  if (!LongTests()) return;
  for (const SpillCodec codec : {SpillCodec::kNone, SpillCodec::kLz4, SpillCodec::kZstd}) {
    Options options = TinySizes(1);
    options.spill_codec = codec;
    options.max_attempts = codec == SpillCodec::kLz4 ? 2 : 1;
    SweepOverFile(options);
  }
}

TEST_F(Faults, AnOutputDirectoryIsAbsentOrWholeWhicheverCallFails) {
  Sweep(
      FewerBlocks(), [&] { return OutputDirectory(out_ + "/parts"); },
      [&](bool is_written) {
        if (is_written) {
          EXPECT_EQ(scratch_.List("out/parts"), (Names{"_SUCCESS", "part-r-00000"}));
          EXPECT_TRUE(Same(scratch_.Read("out/parts/part-r-00000"), expected_));
          fs::remove_all(out_);
        }
        EXPECT_EQ(scratch_.List(), Names{"input"});
      });
}

TEST_F(Faults, NoMappingIsLeakedWhicheverCallFails) {
  // Only a large input is mapped, and only a large ring comes from the kernel.
  std::string text;
  for (int split = 0; split < 5; ++split) text += "word" + std::string(60'000, ' ') + '\n';
  UseInput(text);
  SweepOverFile({.ring_bytes = 600'000,
                 .sort_factor = 2,
                 .split_bytes = 60'000,
                 .spill = Spill::kAlways,
                 .isolate_tasks = true});
}

TEST_F(Faults, AnInputThatCannotBeMappedIsRead) {
  UseInput(RandomLines(random_, 60'000));
  bool is_first = true;
  const FailingSystem system(
      [&](Call call) { return call == Call::kMap && std::exchange(is_first, false); });
  EXPECT_TRUE(Same(CountWordsInParts(input_, {.threads = 1, .ring_bytes = 4096}).at(0), expected_));
  EXPECT_FALSE(is_first);
}

TEST_F(Faults, AKillWouldFindNoTemporaryFileToLeaveBehind) {
  Options options = TinySizes(2);
  options.temp_dir = scratch_.path();
  Names while_reducing;
  options.on_progress = [&](const Progress& progress) {
    if (progress.phase == Phase::kReduce && progress.done_bytes == 0)
      while_reducing = scratch_.List();
  };
  EXPECT_GT(CountWords(input_, std::make_shared<PartsSink>(), options).spills, 0);
  EXPECT_EQ(while_reducing, Names{"input"});
}

TEST_F(Faults, InterruptedAndShortTransfersAreFinished) {
  const HaltingSystem system;
  CountWords(input_, OutputFile(out_), TinySizes(2));
  EXPECT_TRUE(Same(ReadFile(out_), expected_));
  CountWords(FedFifo(text_).path(), OutputDirectory(scratch_ / "parts"), TinySizes(2));
  EXPECT_TRUE(Same(scratch_.Read("parts/part-r-00000"), expected_));
}

TEST_F(Faults, AWriteThatTakesNothingIsNotTriedForever) {
  const SystemThatWritesNothing system;
  EXPECT_TRUE(Fails(ErrorCode::kIo, "No space", [&] { CountWords(input_, OutputFile(out_), {}); }));
}

TEST_F(Faults, ALossOfPowerLeavesOldOrWholeOutputAndAfterSuccessWhole) {
  using Tree = ForgetfulSystem::Tree;
  for (const FileSystem file_system : {FileSystem::kLocal, FileSystem::kLikeNfs}) {
    const ScratchDirectory disk;
    disk.Write("file", "old");
    const ForgetfulSystem system(disk.path(), file_system);
    CountWords(input_, OutputFile(disk / "file"), {.threads = 1});
    const Tree file = {{"file", expected_}};
    EXPECT_EQ(system.Synced(), file);
    EXPECT_EQ(system.StatesOf("file"), (std::set<Tree>{{{"file", "old"}}, file}));

    CountWords(input_, OutputDirectory(disk / "parts"), {.threads = 1});
    const Tree parts = {{"parts/_SUCCESS", ""}, {"parts/part-r-00000", expected_}};
    EXPECT_EQ(system.StatesOf("parts"), (std::set<Tree>{{}, parts}));

    CountWords(input_, OutputDirectory(disk / "a/b/parts"), {.threads = 1});
    EXPECT_EQ(system.Synced()["parts/part-r-00000"], expected_);
    EXPECT_EQ(system.Synced()["a/b/parts/part-r-00000"], expected_);
  }
}

TEST_F(Faults, DamageAnywhereInTheSpillsFailsTheJobAndKeepsOldOutput) {
  WriteFile(out_, "old");
  for (std::size_t position = 0;; position += LongTests() ? 1 : 1 + random_.Below(500)) {
    const CorruptingSystem system(position);
    try {
      CountWords(input_, OutputFile(out_), FewerBlocks());
      EXPECT_FALSE(system.fired()) << position;
      EXPECT_GT(position, 10'000);
      return;
    } catch (const Error& error) {
      ASSERT_EQ(error.code(), ErrorCode::kDamaged) << position << ": " << error.what();
      ASSERT_THAT(error.what(), HasSubstr("a spill file in"));
      ASSERT_EQ(ReadFile(out_), "old");
    }
  }
}

TEST_F(Faults, DamageAnywhereInAKeptPieceIsCaught) {
  const std::string text = "some rows";
  for (std::size_t position = 0; position <= text.size(); ++position) {
    const CorruptingSystem system(position);
    ScratchFile file(scratch_.path());
    std::string fetched;
    const auto fetch = [&] { file.Fetch(file.Keep(text), fetched); };
    if (position < text.size()) {
      EXPECT_TRUE(Fails(ErrorCode::kDamaged, "is damaged", fetch));
    } else {
      fetch();
      EXPECT_EQ(fetched, text);
    }
  }
}

TEST_F(Faults, AFullDiskFailsTheJob) {
  ForEachVariation([&](const Options& options) {
    EXPECT_TRUE(Fails(ErrorCode::kIo, "writing /dev/full: No space left on device",
                      [&] { CountWords(input_, OutputFile("/dev/full"), options); }));
  });
}

TEST_F(Faults, AMissingInputKeepsOldOutput) {
  WriteFile(out_, "old");
  EXPECT_TRUE(Fails(ErrorCode::kIo, "absent",
                    [&] { CountWords({input_, scratch_ / "absent"}, OutputFile(out_), {}); }));
  EXPECT_EQ(ReadFile(out_), "old");
}

TEST_F(Faults, AnExistingOutputDirectoryIsRefusedBeforeInputIsRead) {
  EXPECT_TRUE(Fails(ErrorCode::kIo, "already exists", [&] {
    CountWords(scratch_ / "absent", OutputDirectory(scratch_.path()), {});
  }));
}

TEST_F(Faults, TheOutputMayReplaceTheInput) {
  CountWords(input_, OutputFile(input_), TinySizes(2));
  EXPECT_TRUE(Same(ReadFile(input_), expected_));
}

}  // namespace
}  // namespace spillway::test
