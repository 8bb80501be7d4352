#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "definition.h"
#include "run_record.h"

namespace spillway::workflow {

struct Rendering {
  std::string text = {};
  bool is_known = true;  // If not, `text` has "_" for whatever only a run can tell.
  std::string gap = {};  // A parameter or function that gave nothing towards it, if any did.
};

// What ${...} means in one definition. Every mistake throws Error(kUsage) with its place.
struct Scope {
  using Escape = std::function<std::string(const std::string&)>;

  // `escape` is applied to what the expressions give. Before a run, this also looks for mistakes in
  // the branches that are not taken.
  Rendering Render(const Template& text, const Escape& escape = {}) const;
  // For what must be known before the run.
  std::string Constant(const Template& text) const;
  // False also if only the run can tell.
  bool Holds(const Template& condition) const;
  // As an absolute path without a slash at its end.
  std::filesystem::path PathOf(std::string_view uri) const;
  // Empty if it has none.
  std::filesystem::path LogDirectory() const;

  const Definition& definition;
  const RunRecord* run = nullptr;  // Null before the run.
};

}  // namespace spillway::workflow
