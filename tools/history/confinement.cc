#include "confinement.h"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <fstream>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "pages.h"

namespace spillway::history {
namespace {

constexpr int kPeriodMicroseconds = 100'000;

// A bitset's words are laid out as the kernel's are.
cpu_set_t* AsMask(CpuSet& cpus) { return reinterpret_cast<cpu_set_t*>(&cpus); }

}  // namespace

CpuSet AffinityOf(pid_t thread) {
  CpuSet cpus;
  sched_getaffinity(thread, sizeof cpus, AsMask(cpus));
  return cpus;
}

void WriteCgroupFile(const std::filesystem::path& path, std::string_view text) {
  detail::File::Open(path, O_WRONLY | O_CREAT | O_TRUNC).Write(text);
}

Confinement::Confinement(std::filesystem::path cgroup, const Grant& grant)
    : cgroup_(std::move(cgroup)) {
  if (!cgroup_.empty()) {
    // Out of the server's own group, which is emptied when the server stops.
    WriteCgroupFile(cgroup_.parent_path() / kSupervisorsCgroup / "cgroup.procs", "0");
    MakeDirectory(cgroup_, 0755);
    // The budget leaves out page tables, and the pages of files that are being written.
    const std::uint64_t bytes = grant.allowance.memory_bytes;
    WriteCgroupFile(cgroup_ / "memory.max", std::to_string(bytes + bytes / 8 + 16 * detail::kMiB));
  }
  Change(grant);
}

Confinement::~Confinement() {
  if (!cgroup_.empty()) rmdir(cgroup_.c_str());
}

void Confinement::Enter() {
  if (!cgroup_.empty()) WriteCgroupFile(cgroup_ / "cgroup.procs", "0");
  if (pins()) Pin(getpid());
}

void Confinement::Change(const Grant& grant) {
  grant_ = grant;
  pinned_.clear();
  if (cgroup_.empty()) return;
  WriteCgroupFile(
      cgroup_ / "cpu.max",
      fmt::format("{} {}", grant.allowance.cores * kPeriodMicroseconds, kPeriodMicroseconds));
}

void Confinement::PinDescendants(pid_t process) {
  namespace fs = std::filesystem;
  if (!pins()) return;
  std::set<pid_t> seen;
  for (std::vector<pid_t> processes = {process}; !processes.empty();) {
    const pid_t next = processes.back();
    processes.pop_back();
    std::error_code has_ended;
    for (fs::directory_iterator task(fmt::format("/proc/{}/task", next), has_ended);
         task != fs::directory_iterator(); task.increment(has_ended)) {
      const pid_t thread = std::stoi(task->path().filename());
      if (next != process) Pin(thread);
      seen.insert(thread);
      std::ifstream children(task->path() / "children");
      for (pid_t child = 0; children >> child;) processes.push_back(child);
    }
  }
  pinned_ = std::move(seen);
}

void Confinement::Pin(pid_t thread) {
  // A thread may choose among its CPUs, as those of a NUMA node do.
  if (pinned_.contains(thread) && (AffinityOf(thread) & ~grant_.cpus).none()) return;
  sched_setaffinity(thread, sizeof grant_.cpus, AsMask(grant_.cpus));
}

bool Confinement::RanOutOfMemory() const {
  if (cgroup_.empty()) return false;
  std::ifstream events(cgroup_ / "memory.events");
  std::string name;
  for (std::uint64_t count = 0; events >> name >> count;) {
    if (name == "oom_kill") return count != 0;
  }
  return false;
}

}  // namespace spillway::history
