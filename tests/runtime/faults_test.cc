// Jobs on a system that fails, and on files that change.
#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <filesystem>
#include <functional>
#include <iterator>
#include <memory>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "plain_jobs.h"
#include "support/assertions.h"
#include "support/replaced_system.h"
#include "support/scratch_directory.h"
#include "variations.h"

namespace spillway::test {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

enum class Fault : bool { kOnce, kFromThenOn };

// Fails the call with this number.
class FailingSystem final : public ReplacedSystem {
 public:
  FailingSystem(int step, Fault fault) : step_(step), fault_(fault) {}

  bool fired() const { return calls_ > step_; }

 private:
  bool Fails() {
    const int call = calls_++;
    errno = ENOSPC;
    return fault_ == Fault::kOnce ? call == step_ : call >= step_;
  }

  int Open(const char* path, int flags, mode_t mode) override {
    return Fails() ? -1 : SystemCalls::Open(path, flags, mode);
  }
  ssize_t Read(int descriptor, char* to, std::size_t bytes, off_t offset) override {
    return Fails() ? -1 : SystemCalls::Read(descriptor, to, bytes, offset);
  }
  ssize_t Write(int descriptor, const char* from, std::size_t bytes, off_t offset) override {
    return Fails() ? -1 : SystemCalls::Write(descriptor, from, bytes, offset);
  }
  // Hundreds of real ones would take too long.
  int Sync(int) override { return Fails() ? -1 : 0; }
  int Link(const char* from, const char* to) override {
    return Fails() ? -1 : SystemCalls::Link(from, to);
  }
  int Rename(const char* from, const char* to, unsigned flags) override {
    return Fails() ? -1 : SystemCalls::Rename(from, to, flags);
  }
  void* Map(std::size_t bytes, int protection, int flags, int descriptor) override {
    return Fails() ? MAP_FAILED : SystemCalls::Map(bytes, protection, flags, descriptor);
  }

  int step_;
  Fault fault_;
  std::atomic<int> calls_ = 0;
};

// Interrupts every other transfer, and cuts the rest short.
class HaltingSystem final : public ReplacedSystem {
  static constexpr std::size_t kMostBytes = 100;

  bool Interrupts() {
    errno = EINTR;
    return ++calls_ % 2 == 0;
  }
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

// Alters the last byte of each write at an offset, which only spills are.
class CorruptingSystem final : public ReplacedSystem {
  ssize_t Write(int descriptor, const char* from, std::size_t bytes, off_t offset) override {
    std::string altered(from, bytes);
    if (offset >= 0) altered.back() ^= 1;
    return SystemCalls::Write(descriptor, altered.data(), bytes, offset);
  }
};

// Notes the order of the calls that make output durable.
class WatchedSystem final : public ReplacedSystem {
 public:
  Names calls;

 private:
  int Sync(int descriptor) override {
    const bool is_directory = fs::is_directory("/proc/self/fd/" + std::to_string(descriptor));
    calls.emplace_back(is_directory ? "sync directory" : "sync file");
    return 0;
  }
  int Rename(const char* from, const char* to, unsigned flags) override {
    calls.emplace_back("rename");
    return SystemCalls::Rename(from, to, flags);
  }
};

std::ptrdiff_t OpenDescriptors() {
  return std::distance(fs::directory_iterator("/proc/self/fd"), {});
}

class Faults : public ::testing::Test {
 protected:
  // Moves a fault through every system call of a job, and checks what each leaves behind.
  void Sweep(const std::function<SinkPtr()>& prepare,
             const std::function<void(bool succeeded)>& check) {
    for (const auto& [threads, fault] :
         {std::pair(1, Fault::kOnce), std::pair(1, Fault::kFromThenOn),
          std::pair(4, Fault::kOnce)}) {
      Options options = TinySizes(threads);
      options.run_block_bytes = 1000;
      const std::ptrdiff_t descriptors = OpenDescriptors();
      int step = 0;
      for (bool fired = true; fired && !HasFailure(); ++step) {
        SCOPED_TRACE(::testing::Message() << "step " << step << " on " << threads << " threads");
        const SinkPtr sink = prepare();
        const FailingSystem system(step, fault);
        try {
          CountWords(input_, sink, options);
          check(true);
        } catch (const Error& error) {
          EXPECT_TRUE(system.fired());
          EXPECT_EQ(error.code(), ErrorCode::kIo) << error.what();
          check(false);
        }
        fired = system.fired();
        EXPECT_EQ(OpenDescriptors(), descriptors);
      }
      EXPECT_GT(step, 30);
    }
  }

  Random random_;
  ScratchDirectory scratch_;
  const std::string text_ = RandomLines(random_, 400);
  const std::string expected_ = AsText(ExpectedCounts(text_));
  const std::string input_ = scratch_.Write("input", text_);
  const std::string out_ = scratch_ / "out";
};

TEST_F(Faults, AnOutputFileIsOldOrWholeWhicheverCallFails) {
  Sweep([&] { return OutputFile(scratch_.Write("out", "old")); },
        [&](bool succeeded) {
          EXPECT_TRUE(ReadFile(out_) == expected_ || (!succeeded && ReadFile(out_) == "old"));
          EXPECT_EQ(scratch_.List(), (Names{"input", "out"}));
        });
}

TEST_F(Faults, AnOutputDirectoryIsAbsentOrWholeWhicheverCallFails) {
  Sweep([&] { return OutputDirectory(out_); },
        [&](bool succeeded) {
          if (succeeded || fs::exists(out_)) {
            EXPECT_EQ(scratch_.List("out"), (Names{"_SUCCESS", "part-r-00000"}));
            EXPECT_TRUE(Same(scratch_.Read("out/part-r-00000"), expected_));
            fs::remove_all(out_);
          }
          EXPECT_EQ(scratch_.List(), Names{"input"});
        });
}

TEST_F(Faults, AFailedMappingIsWorkedAroundOrReported) {
  const std::string text = RandomLines(random_, 60'000);
  const std::string expected = AsText(ExpectedCounts(text));
  WriteFile(input_, text);
  int survived = 0;
  bool fired = true;
  for (int step = 0; fired; ++step) {
    const FailingSystem system(step, Fault::kOnce);
    try {
      EXPECT_TRUE(
          Same(CountWordsInParts(input_, {.threads = 1, .split_bytes = 1 << 19}).at(0), expected));
      survived += system.fired() ? 1 : 0;
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::kIo) << error.what();
    }
    fired = system.fired();
  }
  EXPECT_GT(survived, 0);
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
}

TEST_F(Faults, OutputIsSyncedBeforeItIsRenamed) {
  WatchedSystem system;
  CountWords(input_, OutputFile(out_), {});
  EXPECT_EQ(system.calls, (Names{"sync file", "rename", "sync directory"}));
  system.calls.clear();
  CountWords(input_, OutputDirectory(scratch_ / "parts"), {});
  EXPECT_EQ(system.calls, (Names{"sync file", "sync directory", "rename", "sync directory"}));
}

TEST_F(Faults, ADamagedSpillFailsTheJobAndKeepsOldOutput) {
  WriteFile(out_, "old");
  const CorruptingSystem system;
  EXPECT_TRUE(Fails(ErrorCode::kDamaged, "a spill file in",
                    [&] { CountWords(input_, OutputFile(out_), TinySizes(2)); }));
  EXPECT_EQ(ReadFile(out_), "old");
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
