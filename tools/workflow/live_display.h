#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

#include "definition.h"
#include "run_record.h"

namespace spillway::workflow {

// The table of a running workflow's actions, on standard error, which must be a terminal.
class LiveDisplay {
 public:
  LiveDisplay(const Definition& definition, const RunRecord& run);

  // Call it often. It draws a few times a second.
  void Refresh();
  // At once. What was drawn last stays on the screen.
  void Draw();

 private:
  const RunRecord& run_;
  Words actions_;
  std::chrono::steady_clock::time_point next_draw_;
  std::ptrdiff_t drawn_lines_ = 0;
};

}  // namespace spillway::workflow
