#include "programs.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <system_error>

namespace spillway::tools {

std::filesystem::path OwnProgram(std::string_view name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

bool IsJobCommand(std::string_view name) { return std::ranges::contains(kJobCommands, name); }

bool IsProgram(const std::filesystem::path& path) {
  std::error_code missing;
  return std::filesystem::is_regular_file(path, missing) && access(path.c_str(), X_OK) == 0;
}

std::string FindOnPath(const std::string& name) {
  const char* const directories = std::getenv("PATH");
  std::istringstream list(directories != nullptr ? directories : "");
  for (std::string directory; std::getline(list, directory, ':');) {
    std::string path = std::filesystem::path(directory.empty() ? "." : directory) / name;
    if (IsProgram(path)) return path;
  }
  return {};
}

std::vector<char*> ExecList(std::vector<std::string>& words) {
  std::vector<char*> list(words.size() + 1);
  std::ranges::transform(words, list.begin(), [](std::string& word) { return word.data(); });
  return list;
}

}  // namespace spillway::tools
