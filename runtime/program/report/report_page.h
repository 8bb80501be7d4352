#pragma once

#include <string>

#include "program/finished_job.h"

namespace spillway::detail {

// What --report writes; docs/reports.md describes it.
std::string ReportPage(const FinishedJob& job);

}  // namespace spillway::detail
