#pragma once

#include <cstddef>
#include <memory>

#include "file.h"

namespace spillway::detail {

struct GuardedRange;

// A read-only mapping of a whole file that survives the file's truncation: touching a page that is
// gone marks the mapping as faulted and turns it into zeros. Any thread may use it.
class Mapping {
 public:
  // Null if the file cannot be mapped, or if address space is limited.
  static std::unique_ptr<Mapping> TryMap(const File& file, std::size_t bytes);

  Mapping(char* data, std::size_t bytes);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  const char* data() const { return data_; }
  bool faulted() const;

  // Faults in [begin, end) from the front, which is what makes the kernel read ahead.
  void Populate(std::size_t begin, std::size_t end) const;
  // Takes the huge pages that overlap [begin, end) out of resident memory. The kernel maps more
  // than is touched, so a tighter range would leave pages behind.
  void Release(std::size_t begin, std::size_t end) const;

 private:
  char* data_;
  std::size_t bytes_;
  GuardedRange* guard_;
};

}  // namespace spillway::detail
