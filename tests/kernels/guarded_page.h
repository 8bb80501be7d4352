#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <string_view>
#include <system_error>

#include <spillway/detail/bytes.h>

namespace spillway::test {

// A page followed by one that faults when touched.
class GuardedPage {
 public:
  GuardedPage() {
    if (pages_ == MAP_FAILED || mprotect(pages_, page_bytes_, PROT_READ | PROT_WRITE) != 0) {
      throw std::system_error(errno, std::generic_category(), "mapping a guarded page");
    }
  }
  GuardedPage(const GuardedPage&) = delete;
  GuardedPage& operator=(const GuardedPage&) = delete;
  ~GuardedPage() { munmap(pages_, 2 * page_bytes_); }

  // Returns a copy of `text` that ends where the page does.
  std::string_view PlaceAtEnd(std::string_view text) {
    char* const begin = static_cast<char*>(pages_) + page_bytes_ - text.size();
    return {begin, detail::Copy(begin, text)};
  }

 private:
  std::size_t page_bytes_ = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* pages_ = mmap(nullptr, 2 * page_bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
};

}  // namespace spillway::test
