#include "session.h"

#include <algorithm>
#include <cerrno>
#include <new>
#include <string_view>
#include <utility>

#include <fmt/core.h>
#include <spillway/error.h>

#include "hadoop/defaults.h"
#include "machine.h"
#include "printable.h"
#include "sort_entry.h"

namespace spillway::detail {
namespace {

constexpr int kMaxReducers = 100'000;
static_assert(kMaxReducers <= kMaxPartitions);

void RequireWithin(std::string_view name, std::int64_t value, int low, int high) {
  if (value >= low && value <= high) return;
  throw Error(ErrorCode::kUsage,
              fmt::format("{} must be from {} to {}, not {}", name, low, high, value));
}

// Zero stands for a size that is chosen automatically.
void RequireSize(std::string_view name, std::uint64_t bytes, std::uint64_t low,
                 std::uint64_t high) {
  if (bytes == 0 || (bytes >= low && bytes <= high)) return;
  const std::uint64_t limit = bytes < low ? low : high;
  const bool look_alike = PrintableSize(limit) == PrintableSize(bytes);
  const auto shown = [=](std::uint64_t size) {
    return look_alike ? fmt::format("{} bytes", size) : PrintableSize(size);
  };
  throw Error(ErrorCode::kUsage,
              fmt::format("{} must be at {} {}, not {}", name, bytes < low ? "least" : "most",
                          shown(limit), shown(bytes)));
}

Options Checked(const Options& options) {
  constexpr std::uint64_t kHuge = std::uint64_t{1} << 50;
  if (options.threads != 0)
    RequireWithin("the number of threads", options.threads, 1, Session::kMaxThreads);
  if (options.sort_factor != 0) RequireWithin("the sort factor", options.sort_factor, 2, 1'000'000);
  RequireWithin("the number of reducers", options.reducers, 0, kMaxReducers);
  RequireWithin("the number of attempts", options.max_attempts, 1, 1000);
  RequireSize("the memory budget", options.memory_bytes, kMinMemoryBytes, kHuge);
  RequireSize("the sort buffer", options.ring_bytes, 256, 2047 * kMiB);
  RequireSize("the split size", options.split_bytes, 1, kHuge);
  RequireSize("the run block size", options.run_block_bytes, 16, 256 * kKiB);
  if (!(options.spill_percent > 0 && options.spill_percent <= 1)) {
    throw Error(ErrorCode::kUsage,
                fmt::format("the spill percent must be above 0 and at most 1, not {}",
                            options.spill_percent));
  }
  return options;
}

Options WithDefaults(Options options) {
  if (!options.like_hadoop) return options;
  if (options.ring_bytes == 0) options.ring_bytes = HadoopDefaults::kRingBytes;
  if (options.sort_factor == 0) options.sort_factor = HadoopDefaults::kSortFactor;
  if (options.split_bytes == 0) options.split_bytes = HadoopDefaults::kBlockBytes;
  options.splits_by_file = true;
  options.spill = Spill::kAlways;
  return options;
}

double SecondsSince(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The exception in flight as an Error. Whatever is not ours comes from the job's own code.
std::exception_ptr CurrentError() {
  try {
    throw;
  } catch (const Error&) {
    return std::current_exception();
  } catch (const std::bad_alloc&) {
    return std::make_exception_ptr(Error(ErrorCode::kIo, "running the job", ENOMEM));
  } catch (...) {
    return std::make_exception_ptr(Error(std::current_exception(), "running the job"));
  }
}

}  // namespace

Session::Session(const Options& given)
    : options(WithDefaults(Checked(given))),
      threads(AffordableThreads(given.threads != 0 ? given.threads : UsableCores())),
      budget(MemoryBudget::OfSize(given.memory_bytes)),
      spill_files(given.temp_dir, static_cast<std::size_t>(threads)),
      cancellation(given.stop_token),
      progress(options.on_progress) {
  stats.settings = options;
  stats.settings.threads = threads;
  stats.settings.memory_bytes = budget->total_bytes();
  stats.settings.temp_dir = spill_files.directory();
  if (options.profile) {
    activities_.emplace(start_, threads);
    memory_sampler_.emplace(start_);
  }
}

double Session::elapsed_seconds() const { return SecondsSince(start_); }

std::size_t Session::AllowedThreads() const {
  return options.allowed_threads ? std::max(options.allowed_threads(), 1) : kMaxThreads;
}

void Session::Time(double Stats::* seconds, const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  stats.*seconds += SecondsSince(start);
}

void Session::Guard(const std::function<void()>& work) {
  try {
    cancellation.Check();
    const ActivityLog::Loan track(activities_ ? &*activities_ : nullptr);
    work();
  } catch (...) {
    const std::exception_ptr error = CurrentError();
    cancellation.Fail(error);
    std::rethrow_exception(error);
  }
}

Stats Session::Finish() {
  counters.CopyTo(stats);
  stats.peak_memory_bytes = PeakResidentBytes();
  if (activities_) stats.profile.spans = activities_->Spans();
  if (memory_sampler_) stats.profile.memory = memory_sampler_->Finish();
  stats.total_seconds = elapsed_seconds();
  return std::move(stats);
}

}  // namespace spillway::detail
