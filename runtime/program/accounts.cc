#include "accounts.h"

#include <array>

#include "report/report_page.h"
#include "report/trace_json.h"
#include "stats_json.h"

namespace spillway::detail {
namespace {

constexpr auto kAccountKinds = std::to_array<AccountKind>({
    {"--stats", "FILE", "Write settings, times and counters as JSON", false,
     [](const FinishedJob& job, Sink& sink) { sink.Write({}, "", StatsJson(job.stats)); }},
    {"--report", "FILE.html", "Write a page that shows where the time and memory went", true,
     [](const FinishedJob& job, Sink& sink) { sink.Write({}, "", ReportPage(job)); }},
    {"--trace", "FILE", "Write what each thread did, for Perfetto", true, WriteTrace},
});

}  // namespace

std::span<const AccountKind> AccountKinds() { return kAccountKinds; }

}  // namespace spillway::detail
