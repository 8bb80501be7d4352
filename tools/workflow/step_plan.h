#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "scope.h"

namespace spillway::workflow {

// The leading names of a glob that are plain.
std::filesystem::path BeforeWildcards(const std::filesystem::path& pattern);
// Whether a job with that input, which may be a glob, would read from that output directory.
bool WouldRead(const std::filesystem::path& input, const std::filesystem::path& output);

// A job with its ${...} worked out.
class StepPlan {
 public:
  // Touches no file. Throws Error(kUsage) with the place of the mistake.
  StepPlan(const Job& job, const Scope& scope);

  // Nothing also if only the run can tell.
  const std::optional<std::filesystem::path>& output() const { return output_; }
  const std::vector<std::filesystem::path>& known_inputs() const { return known_inputs_; }
  // `directory` is where it writes its output, if it has one.
  Words Command(const std::filesystem::path& directory) const;
  // This process's, with the job's own variables.
  history::Surroundings Surroundings() const;

 private:
  bool is_streaming() const { return program_.size() == 2 && program_[1] == "streaming"; }

  void FindProgram(const Job& job, const Scope& scope);
  void AddPaths(const Job& job, const Scope& scope);
  void AddArguments(const Job& job, const Scope& scope);
  void AddVariables(const Job& job, const Scope& scope);

  Words program_;
  Words inputs_;
  std::vector<std::filesystem::path> known_inputs_;
  std::optional<std::filesystem::path> output_;
  Words arguments_;
  Words variables_;
};

}  // namespace spillway::workflow
