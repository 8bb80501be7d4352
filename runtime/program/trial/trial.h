#pragma once

#include <functional>
#include <memory>

#include <spillway/main.h>

#include "../command_line.h"
#include "file.h"
#include "output_digest.h"
#include "protocol.h"

namespace spillway::detail {

// Main's side of a trial for `spillway tune`.
class Trial {
 public:
  // Null unless tune started this process. Programs that this one starts in turn do not hear of it.
  static std::unique_ptr<Trial> FromEnvironment();
  explicit Trial(File channel);

  // --like-hadoop changes how the command line is read, so it has to come before that.
  Program WithPlan(Program program) const;
  // Applies the requested flags, and replaces the outputs, which then refer to this.
  void TakeOver(Invocation& invocation);

  // Runs the command, whose further outputs are replaced too, and sends the report.
  Stats Run(const Command& command, const std::function<Stats(const Command&)>& run);

 private:
  void ProtectFromResults(const Invocation& invocation) const;
  void ListInputs(const Files& files);

  File channel_;
  TrialRequest request_;
  OutputDigester digester_;
  TrialReport report_;
};

}  // namespace spillway::detail
