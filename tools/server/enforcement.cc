#include "enforcement.h"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <fstream>
#include <iterator>
#include <set>

#include <spillway/error.h>

#include "history/confinement.h"

namespace spillway::server {
namespace {

std::set<std::string> WordsIn(const std::filesystem::path& path) {
  std::ifstream file(path);
  return {std::istream_iterator<std::string>(file), {}};
}

// Empty unless it is ours alone to arrange.
std::filesystem::path DelegatedCgroup() {
  std::filesystem::path own;
  std::ifstream lines("/proc/self/cgroup");
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("0::/")) own = "/sys/fs/cgroup" + line.substr(3);
  }
  if (own.filename() == history::kSupervisorsCgroup) return own.parent_path();
  // Root may write to any, so there it takes systemd's mark.
  const bool is_delegated = geteuid() != 0
                                ? access((own / "cgroup.procs").c_str(), W_OK) == 0
                                : getxattr(own.c_str(), "trusted.delegate", nullptr, 0) > 0;
  return is_delegated && WordsIn(own / "cgroup.procs").size() == 1 ? own : "";
}

void Arrange(const std::filesystem::path& cgroup) {
  const std::set<std::string> controllers = WordsIn(cgroup / "cgroup.controllers");
  if (!controllers.contains("cpu") || !controllers.contains("memory")) {
    throw Error(ErrorCode::kIo,
                cgroup.string() + " is not a version 2 cgroup with the cpu and memory controllers");
  }
  const std::filesystem::path leaf = cgroup / history::kSupervisorsCgroup;
  history::MakeDirectory(leaf, 0755);
  for (const std::string& process : WordsIn(cgroup / "cgroup.procs")) {
    history::WriteCgroupFile(leaf / "cgroup.procs", process);
  }
  history::WriteCgroupFile(cgroup / "cgroup.subtree_control", "+cpu +memory");
}

}  // namespace

std::filesystem::path PrepareCgroup(const std::string& setting) {
  if (setting == "off") return {};
  if (setting != "auto") {
    if (!std::filesystem::exists(std::filesystem::path(setting) / "cgroup.type")) {
      throw Error(ErrorCode::kIo, setting + " is not a version 2 cgroup below the root");
    }
    Arrange(setting);
    return setting;
  }
  try {
    const std::filesystem::path own = DelegatedCgroup();
    if (!own.empty()) Arrange(own);
    return own;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace spillway::server
