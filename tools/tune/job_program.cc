#include "job_program.h"

#include <fcntl.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <fmt/format.h>

#include "common/programs.h"
#include "file.h"
#include "pages.h"
#include "program/trial/protocol.h"
#include "records/record_flags.h"

namespace spillway::tune {
namespace {

using jobs::ThrowUsage;

bool KnowsTrials(const std::string& path) {
  // With its NUL, which a script that merely mentions the name does not have.
  const std::string mark = std::string(detail::kTrialVariable) + '\0';
  const detail::File file = detail::File::Open(path, O_RDONLY);
  std::string block(256 * detail::kKiB, 0);
  for (std::uint64_t offset = 0;; offset += block.size() - mark.size()) {
    const std::size_t bytes = file.ReadAt(block, offset);
    if (std::string_view(block.data(), bytes).contains(mark)) return true;
    if (bytes < block.size()) return false;
  }
}

}  // namespace

JobProgram FindJobProgram(const std::vector<std::string>& command) {
  const std::string& name = command.front();
  JobProgram program{name, command};
  if (tools::IsJobCommand(name)) {
    program.path = "/proc/self/exe";
    program.arguments.insert(program.arguments.begin(), "spillway");
    return program;
  }
  if (!name.contains('/')) program.path = tools::FindOnPath(name);
  if (!tools::IsProgram(program.path)) {
    ThrowUsage(fmt::format("\"{}\" is not the path of a program, nor one of {}", name,
                           fmt::join(tools::kJobCommands, ", ")));
  }
  if (!KnowsTrials(program.path)) {
    ThrowUsage(program.path +
               " is not built on this version of spillway::Main, so it was not started");
  }
  return program;
}

}  // namespace spillway::tune
