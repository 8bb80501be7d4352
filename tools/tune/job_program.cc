#include "job_program.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <system_error>

#include <fmt/format.h>

#include "file.h"
#include "pages.h"
#include "program/trial/protocol.h"
#include "records/record_flags.h"

namespace spillway::tune {
namespace {

using jobs::ThrowUsage;

bool IsProgram(const std::string& path) {
  std::error_code missing;
  return std::filesystem::is_regular_file(path, missing) && access(path.c_str(), X_OK) == 0;
}

// Empty if there is none.
std::string FindOnPath(const std::string& name) {
  const char* const directories = std::getenv("PATH");
  std::istringstream list(directories != nullptr ? directories : "");
  for (std::string directory; std::getline(list, directory, ':');) {
    std::string path = std::filesystem::path(directory.empty() ? "." : directory) / name;
    if (IsProgram(path)) return path;
  }
  return {};
}

bool KnowsTrials(const std::string& path) {
  // With its NUL, which a script that merely mentions the name does not have.
  const std::string mark = std::string(detail::kTrialVariable) + '\0';
  const detail::File file = detail::File::Open(path, O_RDONLY);
  std::string block(256 * detail::kKiB, 0);
  for (std::uint64_t offset = 0;; offset += block.size() - mark.size()) {
    const std::size_t bytes = file.ReadAt(block, offset);
    if (std::string_view(block.data(), bytes).find(mark) != std::string_view::npos) return true;
    if (bytes < block.size()) return false;
  }
}

}  // namespace

JobProgram FindJobProgram(const std::vector<std::string>& command,
                          std::span<const std::string_view> bundled_jobs) {
  const std::string& name = command.front();
  JobProgram program{name, command};
  if (std::ranges::count(bundled_jobs, name) != 0) {
    program.path = "/proc/self/exe";
    program.arguments.insert(program.arguments.begin(), "spillway");
    return program;
  }
  if (name.find('/') == std::string::npos) program.path = FindOnPath(name);
  if (!IsProgram(program.path)) {
    ThrowUsage(fmt::format("\"{}\" is not the path of a program, nor one of {}", name,
                           fmt::join(bundled_jobs, ", ")));
  }
  if (!KnowsTrials(program.path)) {
    ThrowUsage(program.path +
               " is not built on this version of spillway::Main, so it was not started");
  }
  return program;
}

}  // namespace spillway::tune
