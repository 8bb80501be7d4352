#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "file.h"
#include "run_record.h"

namespace spillway::workflow {

// Like "01001 ERROR: exit code 1".
std::string ChangeText(const NodeRecord& node);

// A run's file in the log directory: each change of state, and what each attempt printed. The
// history has all this too, so a failure to write is only said, once.
class RunLog {
 public:
  // Throws Error if the file cannot be made.
  RunLog(const std::filesystem::path& directory, const RunRecord& run);

  void Add(const NodeRecord& node);
  void AddLine(std::string_view text);

 private:
  void Write(std::string_view bytes);

  const RunRecord& run_;
  std::optional<detail::File> file_;
};

}  // namespace spillway::workflow
