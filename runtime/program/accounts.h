// The accounts that a command can give of its job: --stats, --trace and --report.
#pragma once

#include <span>
#include <string_view>

#include <spillway/sink.h>

#include "finished_job.h"

namespace spillway::detail {

struct AccountKind {
  std::string_view flag;
  std::string_view value_name;
  std::string_view help;
  bool needs_profile = false;
  void (*write)(const FinishedJob& job, Sink& sink);  // The sink is open, and stays so.
};

std::span<const AccountKind> AccountKinds();

// One that the command line asked for.
struct Account {
  const AccountKind* kind = nullptr;
  SinkPtr sink;
};

}  // namespace spillway::detail
