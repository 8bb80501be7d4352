#include "mapping.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <mutex>
#include <utility>

#include "pages.h"
#include "resource_limit.h"
#include "system_calls.h"

namespace spillway::detail {

// The handler may run at any moment, so ranges form a list that only grows, and are reused.
struct GuardedRange {
  std::atomic<char*> begin = nullptr;
  std::atomic<std::size_t> bytes = 0;
  std::atomic<bool> faulted = false;
  GuardedRange* next = nullptr;
};

namespace {

std::atomic<GuardedRange*> guarded_ranges = nullptr;
struct sigaction previous_action;

bool ZeroGuardedRange(const void* address) {
  for (GuardedRange* range = guarded_ranges; range != nullptr; range = range->next) {
    char* const begin = range->begin;
    const std::size_t bytes = range->bytes;
    const auto offset =
        reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(begin);
    if (begin == nullptr || offset >= bytes || begin != range->begin) continue;
    range->faulted = true;
    return mmap(begin, bytes, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
           MAP_FAILED;
  }
  return false;
}

void OnBusError(int signal_number, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  const bool is_fault = info->si_code > 0;
  if (is_fault && ZeroGuardedRange(info->si_addr)) {
    errno = saved_errno;
  } else if ((previous_action.sa_flags & SA_SIGINFO) != 0) {
    previous_action.sa_sigaction(signal_number, info, context);
  } else if (previous_action.sa_handler != SIG_DFL && previous_action.sa_handler != SIG_IGN) {
    previous_action.sa_handler(signal_number);
  } else if (is_fault || previous_action.sa_handler == SIG_DFL) {
    (void)std::signal(signal_number, SIG_DFL);
    (void)std::raise(signal_number);
  }
}

GuardedRange* Guard(char* begin, std::size_t bytes) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  static bool has_handler = false;
  if (!std::exchange(has_handler, true)) {
    struct sigaction action{};
    action.sa_sigaction = OnBusError;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    sigaction(SIGBUS, &action, &previous_action);
  }
  GuardedRange* range = guarded_ranges;
  while (range != nullptr && range->begin != nullptr) range = range->next;
  if (range == nullptr) guarded_ranges = range = new GuardedRange{.next = guarded_ranges};
  range->faulted = false;
  range->bytes = bytes;
  range->begin = begin;
  return range;
}

}  // namespace

std::unique_ptr<Mapping> Mapping::TryMap(const File& file, std::size_t bytes) {
  // A mapping would take the address space that the budget counts on.
  if (ResourceLimit(RLIMIT_AS) != kNoLimit) return nullptr;
  void* const data = System().Map(bytes, PROT_READ, MAP_SHARED, file.descriptor());
  if (data == MAP_FAILED) return nullptr;
  return std::make_unique<Mapping>(static_cast<char*>(data), bytes);
}

Mapping::Mapping(char* data, std::size_t bytes)
    : data_(data), bytes_(bytes), guard_(Guard(data, RoundUp(bytes, PageBytes()))) {}

Mapping::~Mapping() {
  guard_->begin = nullptr;
  munmap(data_, bytes_);
}

bool Mapping::faulted() const { return guard_->faulted; }

// MADV_POPULATE_READ is slower, as it then looks up every page once more.
void Mapping::Populate(std::size_t begin, std::size_t end) const {
  constexpr std::size_t kFaultAroundBytes = 64 * kKiB;
  const volatile char* const bytes = data_;
  for (std::size_t at = begin; at < end; at += kFaultAroundBytes) static_cast<void>(bytes[at]);
}

void Mapping::Release(std::size_t begin, std::size_t end) const {
  begin = RoundDown(begin, kHugePageBytes);
  end = std::min(RoundUp(end, kHugePageBytes), bytes_);
  if (begin < end) madvise(data_ + begin, end - begin, MADV_DONTNEED);
}

}  // namespace spillway::detail
