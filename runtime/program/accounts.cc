#include "accounts.h"

#include <array>

#include "stats_json.h"
#include "trace_json.h"

namespace spillway::detail {
namespace {

constexpr auto kAccountKinds = std::to_array<AccountKind>({
    {"--stats", "FILE", "Write settings, times and counters as JSON", false,
     [](const FinishedJob& job, Sink& sink) { sink.Write({}, "", StatsJson(job.stats)); }},
    {"--trace", "FILE", "Write what each thread did, for Perfetto", true, WriteTrace},
});

}  // namespace

std::span<const AccountKind> AccountKinds() { return kAccountKinds; }

}  // namespace spillway::detail
