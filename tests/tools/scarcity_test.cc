// The program on a machine that is really short of disk, descriptors or memory.
#include <sys/stat.h>
#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "support/long_tests.h"
#include "support/program_test.h"
#include "support/sanitizers.h"

namespace spillway::test {
namespace {

class Scarcity : public ProgramTest {
 protected:
  void WriteNumbers(int count) const {
    Output("seq " + std::to_string(count) + " | rev > numbers; sort numbers > sorted");
  }

  // Returns whether the sort succeeded. Otherwise it must have said why, and changed nothing.
  bool SortsOrFailsClearly(const std::string& limit, const std::string& arguments) const {
    SCOPED_TRACE(limit + "; " + arguments);
    files_.Write("out", "old");
    const std::vector<std::string> names = files_.List();
    const Outcome outcome = Try(limit + "; exec spillway sort -o out --temp-dir . " + arguments);
    EXPECT_EQ(files_.List(), names);
    EXPECT_TRUE(files_.Read("out") == (outcome.exit_code == 0 ? files_.Read("sorted") : "old"));
    if (outcome.exit_code == 0) return true;
    EXPECT_EQ(outcome.exit_code, 1) << "signal " << outcome.signal;
    EXPECT_THAT(outcome.err, ::testing::MatchesRegex("spillway sort: [^\n]*\n"));
    return false;
  }

  std::uint64_t BudgetInStats() const {
    return nlohmann::json::parse(files_.Read("stats")).at("settings").at("memory_bytes");
  }
};

TEST_F(Scarcity, SixtyFourDescriptorsServeManyMoreInputsRunsAndParts) {
  WriteNumbers(10'000);
  Output("mkdir in; split -n l/300 numbers in/");
  for (const std::string threads : {"3", "128"}) {
    const std::string flags = "in --split-size 1K --sort-mb 0.004 --spill always -j " + threads;
    EXPECT_TRUE(SortsOrFailsClearly("ulimit -n 64", flags));
    Output("ulimit -n 64; spillway sort --partitioner range --reducers 70 --output-dir parts " +
           flags + " && cat parts/part-* | cmp - sorted && rm -r parts");
  }
}

TEST_F(Scarcity, FewerDescriptorsGiveTheResultOrAClearError) {
  if (kIsSanitized) GTEST_SKIP() << "a sanitizer needs descriptors of its own";
  WriteNumbers(5000);
  for (int most = 8; most < 16; ++most) {
    SortsOrFailsClearly("ulimit -n " + std::to_string(most),
                        "numbers -j 8 --split-size 1K --spill always");
  }
}

TEST_F(Scarcity, ALimitOnFileSizeGivesTheResultOrAClearError) {
  WriteNumbers(20'000);
  for (int kib = 1; kib < 600; kib += LongTests() ? 3 : 67) {
    SortsOrFailsClearly("ulimit -f " + std::to_string(kib), "numbers" + kCramped);
  }
}

class ScarceMemory : public Scarcity {
 protected:
  void SetUp() override {
    if (kIsSanitized) GTEST_SKIP() << "a sanitizer's own memory would count";
    Output("seq -f %0100.0f " + std::to_string(LongTests() ? 3'000'000 : 100'000) +
           " > sorted; tac sorted > numbers");
  }

  // In the long form, the input is larger than any of the limits.
  void ExpectToFit(const std::string& limit, std::uint64_t limit_bytes) const {
    files_.Write("stats", "");
    EXPECT_TRUE(SortsOrFailsClearly(limit, "numbers -j 128 --stats stats"));
    EXPECT_LE(BudgetInStats(), limit_bytes / 2);
  }
};

TEST_F(ScarceMemory, TheDefaultBudgetAndThreadsFitALimitOnAddressSpace) {
  for (std::uint64_t mib = 160; mib <= (LongTests() ? 290 : 160); mib += 32) {
    for (const std::string limit : {"ulimit -v ", "ulimit -d "}) {
      ExpectToFit(limit + std::to_string(mib << 10), mib << 20);
    }
  }
}

TEST_F(ScarceMemory, TooLittleAddressSpaceGivesAClearError) {
  WriteNumbers(300'000);
  // With less than this, the libraries may not load.
  for (int kib = 40'000; kib < 120'000; kib += LongTests() ? 250 : 9000) {
    for (const std::string flags : {"-j 2", "-j 32 --memory 1G"}) {
      SortsOrFailsClearly("ulimit -v " + std::to_string(kib), "numbers " + flags);
    }
  }
}

// A memory cgroup inside ours, where we may make one.
class ChildCgroup {
 public:
  explicit ChildCgroup(std::uint64_t bytes) {
    std::ifstream memberships("/proc/self/cgroup");
    for (std::string line; path_.empty() && std::getline(memberships, line);) {
      const std::string own = line.substr(line.find(':', line.find(':') + 1) + 1);
      if (line.starts_with("0::")) TryMake("/sys/fs/cgroup" + own, "memory.max", bytes);
      if (line.contains(":memory:")) {
        TryMake("/sys/fs/cgroup/memory" + own, "memory.limit_in_bytes", bytes);
      }
    }
  }
  ChildCgroup(const ChildCgroup&) = delete;
  ChildCgroup& operator=(const ChildCgroup&) = delete;
  ~ChildCgroup() { rmdir(path_.c_str()); }

  const std::string& path() const { return path_; }

 private:
  void TryMake(const std::string& parent, const std::string& limit, std::uint64_t bytes) {
    const std::string path = parent + "/spillway-test-" + std::to_string(getpid());
    if (!std::filesystem::exists(parent + "/cgroup.procs") || mkdir(path.c_str(), 0755) != 0)
      return;
    if (std::fstream(path + '/' + limit) << bytes << std::flush) {
      path_ = path;
    } else {
      rmdir(path.c_str());
    }
  }

  std::string path_;
};

TEST_F(ScarceMemory, TheDefaultBudgetFitsACgroup) {
  const ChildCgroup cgroup(128 << 20);
  if (cgroup.path().empty()) GTEST_SKIP() << "no memory cgroup can be made inside this one";
  ExpectToFit("echo $$ > " + cgroup.path() + "/cgroup.procs", 128 << 20);
}

// Scripts run where they may mount, and nothing else sees what they do.
class OwnMounts : public Scarcity {
 protected:
  void SetUp() override {
    if (Try("mkdir small; unshare -rm mount -t tmpfs none small").exit_code != 0) {
      GTEST_SKIP() << "this user may not make a mount namespace";
    }
    WriteNumbers(50'000);
  }

  // The file system "small" holds only "out", and must do so afterwards.
  void ExpectFullDisk(const std::string& limit, const std::string& arguments,
                      const std::string& cause) const {
    files_.Write("out", "old");
    ExpectFailure("unshare -rm bash -c 'mount -t tmpfs -o " + limit +
                      " none small; printf old > small/out; spillway " + arguments +
                      "; code=$?; [[ $(ls -A small) == out && $(< small/out) == old ]] && exit "
                      "$code; exit 9'",
                  1, cause + ": No space left on device");
    EXPECT_EQ(files_.Read("out"), "old");
  }
};

TEST_F(OwnMounts, AFullTemporaryDirectoryIsNamed) {
  ExpectFullDisk("size=64k", "sort numbers -o out --temp-dir small" + kCramped, "file in small");
  ExpectFullDisk("size=64k", "agg --format jsonl numbers -o out --rejects rejects --temp-dir small",
                 "file in small");
}

TEST_F(OwnMounts, AFullOutputDiskKeepsWhatItHad) {
  ExpectFullDisk("size=64k", "sort numbers -o small/out", "small/out");
  ExpectFullDisk("size=64k", "sort numbers --output-dir small/new/parts", "part-r-00000");
  ExpectFullDisk("size=64k", "agg --format jsonl numbers -o out --rejects small/out", "small/out");
  for (int inodes = 2; inodes < 8; ++inodes) {
    ExpectFullDisk("nr_inodes=" + std::to_string(inodes),
                   "sort numbers --reducers 3 --output-dir small/new/parts", "");
  }
}

TEST_F(OwnMounts, TheDefaultBudgetIsHalfOfWhatAVersion2CgroupHasLeft) {
  if (Try("grep -q ^0:: /proc/self/cgroup").exit_code != 0) GTEST_SKIP() << "there is no cgroup v2";
  const auto budget_mib = [&](const std::string& max, const std::string& high) {
    Output("unshare -rm bash -ec 'mount -t tmpfs none /sys/fs/cgroup; (cd /sys/fs/cgroup; echo " +
           max + " > memory.max; echo " + high +
           " > memory.high; printf \"%s\\n\" anon $((30 << 20))" +
           " file $((99 << 20)) shmem $((10 << 20)) > memory.stat); spillway sort --stats stats'");
    return BudgetInStats() >> 20;
  };
  EXPECT_EQ(budget_mib("$((240 << 20))", "max"), 100);
  EXPECT_EQ(budget_mib("max", "$((200 << 20))"), 80);
}

}  // namespace
}  // namespace spillway::test
