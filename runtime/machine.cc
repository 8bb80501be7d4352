#include "machine.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tbb/info.h>

#include "resource_limit.h"

namespace spillway::detail {
namespace {

namespace fs = std::filesystem;

// The number that follows `label` in a file, or that starts the file. Nothing for "max" and -1.
std::optional<std::int64_t> ReadNumber(const fs::path& path, std::string_view label = {}) {
  std::ifstream file(path);
  for (std::string word; word != label && file >> word;) {
  }
  std::int64_t number = 0;
  return file >> number && number >= 0 ? std::optional(number) : std::nullopt;
}

// The directories of our cgroup and its ancestors, in version 2 and in version 1's `controller`.
std::vector<fs::path> CgroupDirectories(const std::string& controller) {
  std::vector<fs::path> directories;
  std::ifstream file("/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(file, id, ':') &&
                                          std::getline(file, controllers, ':') &&
                                          std::getline(file, path);) {
    const bool has_controller = ("," + controllers + ",").contains("," + controller + ",");
    if (!controllers.empty() && !has_controller) continue;
    directories.push_back(fs::path("/sys/fs/cgroup") / controllers);
    for (const fs::path& name : fs::path(path).relative_path()) {
      directories.push_back(directories.back() / name);
    }
  }
  return directories;
}

int FindUsableCores() {
  std::int64_t cores = tbb::info::default_concurrency();
  for (const fs::path& directory : CgroupDirectories("cpu")) {
    auto quota = ReadNumber(directory / "cpu.max");
    auto period = quota ? ReadNumber(directory / "cpu.max", std::to_string(*quota)) : std::nullopt;
    if (!quota) quota = ReadNumber(directory / "cpu.cfs_quota_us");
    if (quota && !period) period = ReadNumber(directory / "cpu.cfs_period_us");
    if (quota && period > 0) cores = std::min(cores, (*quota + *period - 1) / *period);
  }
  return static_cast<int>(std::max<std::int64_t>(cores, 1));
}

std::int64_t LimitOfCgroup(const fs::path& directory) {
  std::int64_t limit = kNoLimit;
  // Past memory.high a process is not killed, but slowed to a crawl.
  for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    limit = std::min(limit, ReadNumber(directory / name).value_or(kNoLimit));
  }
  return limit;
}

std::int64_t RoomInCgroup(const fs::path& directory) {
  std::int64_t limit = LimitOfCgroup(directory);
  if (limit > kNoLimit / 2) return kNoLimit;
  // The page cache gives way, unless it holds the files of a tmpfs.
  const bool is_version_1 = fs::exists(directory / "memory.limit_in_bytes");
  for (const char* label :
       is_version_1 ? std::array{"total_rss", "total_shmem"} : std::array{"anon", "shmem"}) {
    limit -= ReadNumber(directory / "memory.stat", label).value_or(0);
  }
  return limit;
}

// `label` is that of the resource's use in /proc/self/status.
std::int64_t RoomUnderLimit(int resource, std::string_view label) {
  const std::int64_t limit = ResourceLimit(resource);
  if (limit == kNoLimit) return kNoLimit;
  const std::int64_t used = ReadNumber("/proc/self/status", label).value_or(0) * 1024;
  // These limits also count what is never touched: stacks, and whatever allocators reserve.
  return (limit - used) / 3 * 2;
}

std::int64_t RoomUnderLimits() {
  static const std::int64_t bytes =
      std::min(RoomUnderLimit(RLIMIT_AS, "VmSize:"), RoomUnderLimit(RLIMIT_DATA, "VmData:"));
  return bytes;
}

std::uint64_t FindAvailableMemoryBytes() {
  const auto available_kib = ReadNumber("/proc/meminfo", "MemAvailable:");
  std::int64_t bytes =
      std::min({available_kib ? *available_kib * 1024 : sysconf(_SC_PHYS_PAGES) * getpagesize(),
                RoomUnderLimits()});
  for (const fs::path& directory : CgroupDirectories("memory")) {
    bytes = std::min(bytes, RoomInCgroup(directory));
  }
  return static_cast<std::uint64_t>(std::max<std::int64_t>(bytes, 0));
}

}  // namespace

int UsableCores() {
  static const int cores = FindUsableCores();
  return cores;
}

int AffordableThreads(int wanted) {
  // A stack takes 4 MiB, and jemalloc crashes if a new thread finds no room for its arena.
  constexpr std::int64_t kBytesPerThread = 24 << 20;
  // Each thread may have an input or a part open. Finished parts take up to a quarter of the
  // descriptors, and spill files and the like take this many.
  constexpr std::int64_t kOtherDescriptors = 32;
  const std::int64_t most = std::min(RoomUnderLimits() / kBytesPerThread,
                                     ResourceLimit(RLIMIT_NOFILE) / 4 * 3 - kOtherDescriptors);
  return static_cast<int>(std::clamp<std::int64_t>(most, 1, wanted));
}

std::uint64_t AvailableMemoryBytes() {
  static const std::uint64_t bytes = FindAvailableMemoryBytes();
  return bytes;
}

std::uint64_t TotalMemoryBytes() {
  std::int64_t bytes = sysconf(_SC_PHYS_PAGES) * getpagesize();
  for (const fs::path& directory : CgroupDirectories("memory")) {
    bytes = std::min(bytes, LimitOfCgroup(directory));
  }
  return static_cast<std::uint64_t>(bytes);
}

std::uint64_t ResidentBytes() {
  std::uint64_t mapped_pages = 0;
  std::uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * static_cast<std::uint64_t>(getpagesize());
}

std::uint64_t PeakResidentBytes() {
  // The peak that getrusage reports may be that of whatever started this program.
  return static_cast<std::uint64_t>(ReadNumber("/proc/self/status", "VmHWM:").value_or(0)) * 1024;
}

bool HasSeveralNumaNodes() {
  static const bool several = [] {
    std::string nodes;
    std::ifstream("/sys/devices/system/node/has_cpu") >> nodes;
    return nodes.find_first_of("-,") != std::string::npos;
  }();
  return several;
}

}  // namespace spillway::detail
