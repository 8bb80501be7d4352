// Workflows that the server knows only by a path. It never opens that path with its own rights.
#pragma once

#include <filesystem>

#include "cron.h"
#include "history/account.h"
#include "history/service.h"

namespace spillway::server {

// With a plain environment, as cron gives. `path` is absolute.
history::Submission WorkflowSubmission(const history::Account& account,
                                       const std::filesystem::path& path);

// Has a process of that user check the application that Oozie's properties name. Throws
// Error(kUsage) with what is wrong.
history::Outline ReadOutline(const history::Account& account,
                             const history::Properties& properties);

// Asks a process of that user for a pipeline's daily start time. Throws Error if it has none.
Cron ReadStartTime(const history::Account& account, const std::filesystem::path& path,
                   const std::filesystem::path& properties);

}  // namespace spillway::server
