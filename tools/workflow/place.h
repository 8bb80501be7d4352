// Where something is written, for messages.
#pragma once

#include <functional>
#include <string>

#include "history/ini_file.h"
#include "records/text_tools.h"

namespace spillway::workflow {

using records::Excerpt;
using records::ThrowUsage;

struct Place {
  std::string file = {};
  int line = 0;  // 0 for the whole file.

  // Runs `step`, and puts this place before any Error(kUsage) that it throws.
  void Blame(const std::function<void()>& step) const { history::AtLine(file, line, step); }

  template <class... Arguments>
  [[noreturn]] void Refuse(fmt::format_string<Arguments...> why, Arguments&&... arguments) const {
    history::ThrowAtLine(file, line, fmt::vformat(why, fmt::make_format_args(arguments...)));
  }
};

}  // namespace spillway::workflow
