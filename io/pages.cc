#include "pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>

#include <spillway/detail/bytes.h>

#include "file.h"
#include "printable.h"
#include "system_calls.h"

namespace spillway::detail {
namespace {

// Below this, malloc recycles blocks without a system call, which is what small jobs need.
constexpr std::size_t kMinKernelBytes = 512 * kKiB;

void Unmap(char* begin, char* end) {
  if (begin != end) munmap(begin, static_cast<std::size_t>(end - begin));
}

char* MapAligned(std::size_t bytes) {
  const std::size_t slack = bytes >= kHugePageBytes ? kHugePageBytes : 0;
  void* const mapped =
      System().Map(bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  if (mapped == MAP_FAILED) return nullptr;
  if (slack == 0) return static_cast<char*>(mapped);

  void* aligned = mapped;
  std::size_t space = bytes + slack;
  auto* const begin = static_cast<char*>(std::align(kHugePageBytes, bytes, aligned, space));
  Unmap(static_cast<char*>(mapped), begin);
  Unmap(begin + bytes, begin + space);
  AdviseHugePages(begin, bytes);
  return begin;
}

}  // namespace

std::size_t PageBytes() { return static_cast<std::size_t>(getpagesize()); }

void AdviseHugePages(void* begin, std::size_t bytes) {
  if (std::align(kHugePageBytes, kHugePageBytes, begin, bytes) != nullptr) {
    madvise(begin, RoundDown(bytes, kHugePageBytes), MADV_HUGEPAGE);
  }
}

Pages::Pages(std::size_t bytes, Fill fill) : bytes_(bytes) {
  const std::size_t padded = bytes + kPaddingBytes;
  if (bytes >= kMinKernelBytes) {
    mapped_bytes_ = RoundUp(padded, PageBytes());
    data_ = MapAligned(mapped_bytes_);
  } else {
    data_ = static_cast<char*>(std::malloc(padded));
  }
  if (data_ == nullptr) ThrowSystemError("allocating", PrintableSize(bytes));
  if (fill == Fill::kAnything) return;
  // A new page that is read first is the kernel's shared page of zeros, and the first write to it
  // then interrupts every core that the job runs on.
  if (mapped_bytes_ == 0) {
    explicit_bzero(data_, padded);
  } else {
    madvise(data_, mapped_bytes_, MADV_POPULATE_WRITE);
  }
}

Pages::Pages(Pages&& other) noexcept { *this = std::move(other); }

Pages& Pages::operator=(Pages&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(bytes_, other.bytes_);
  std::swap(mapped_bytes_, other.mapped_bytes_);
  return *this;
}

Pages::~Pages() {
  if (mapped_bytes_ == 0) {
    std::free(data_);
  } else {
    Unmap(data_, data_ + mapped_bytes_);
  }
}

void Pages::FaultIn(std::size_t bytes) const {
  const std::size_t begin = RoundDown(mapped_bytes_, kHugePageBytes);
  if (is_mapped() && begin < bytes) madvise(data_ + begin, bytes - begin, MADV_POPULATE_WRITE);
}

void Pages::Shrink(std::size_t bytes) {
  if (mapped_bytes_ == 0) return;
  // Part of a huge page cannot be returned promptly.
  const std::size_t unit = mapped_bytes_ >= kHugePageBytes ? kHugePageBytes : PageBytes();
  const std::size_t kept = RoundUp(bytes + kPaddingBytes, unit);
  if (kept >= mapped_bytes_) return;
  Unmap(data_ + kept, data_ + std::exchange(mapped_bytes_, kept));
  bytes_ = kept - kPaddingBytes;
}

void Pages::Discard(std::size_t begin, std::size_t end) const {
  begin = RoundDown(begin, kHugePageBytes);
  end = RoundDown(std::min(end, mapped_bytes_), kHugePageBytes);
  if (begin < end) madvise(data_ + begin, end - begin, MADV_DONTNEED);
}

}  // namespace spillway::detail
