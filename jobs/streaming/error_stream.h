#pragma once

#include <deque>
#include <string>
#include <string_view>

#include <spillway/context.h>

#include "stage.h"

namespace spillway::jobs::streaming {

// Takes in a command's standard error: its counters, its status, and the end of the rest.
class ErrorStream {
 public:
  // `task` names it under -verbose.
  ErrorStream(const Stage& stage, Context& context, std::string task)
      : stage_(stage), context_(context), task_(std::move(task)) {}

  // Returns whether the command reported anything, which shows that it is alive.
  bool Take(std::string_view bytes);
  void Finish();

  const std::string& status() const { return status_; }
  const std::deque<std::string>& last_lines() const { return last_lines_; }

 private:
  bool TakeLine();
  void Count(std::string_view report);

  const Stage& stage_;
  Context& context_;
  std::string task_;
  std::string line_;
  std::string status_;
  std::deque<std::string> last_lines_;
};

// Prints a line on standard error, with control characters as \xNN.
void SayAsText(std::string_view line);

}  // namespace spillway::jobs::streaming
