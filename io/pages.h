#pragma once

#include <cstddef>

namespace spillway::detail {

inline constexpr std::size_t kKiB = 1 << 10;
inline constexpr std::size_t kMiB = 1 << 20;
inline constexpr std::size_t kHugePageBytes = 2 * kMiB;

std::size_t PageBytes();

constexpr std::size_t RoundDown(std::size_t bytes, std::size_t unit) { return bytes / unit * unit; }
constexpr std::size_t RoundUp(std::size_t bytes, std::size_t unit) {
  return RoundDown(bytes + unit - 1, unit);
}

// Asks for transparent huge pages behind whichever whole ones lie in this range.
void AdviseHugePages(void* begin, std::size_t bytes);

// A padded block of a fixed size. A large one comes straight from the kernel, so that it lands on
// the NUMA node that first touches it, is backed by huge pages, and is returned when freed.
class Pages {
 public:
  enum class Fill : bool { kAnything, kZeros };

  Pages() = default;
  explicit Pages(std::size_t bytes, Fill fill = Fill::kAnything);
  Pages(Pages&& other) noexcept;
  Pages& operator=(Pages&& other) noexcept;
  ~Pages();

  char* data() const { return data_; }
  std::size_t size() const { return bytes_; }
  bool is_mapped() const { return mapped_bytes_ != 0; }

  // For the first `bytes`, which are about to be filled: faults in what is not in huge pages with
  // one call, which takes half the time.
  void FaultIn(std::size_t bytes) const;
  // Returns the memory past the first `bytes`, where that is worthwhile. Keeps the address.
  void Shrink(std::size_t bytes);
  // Returns the memory of the whole huge pages from that of `begin` up to `end`, losing their
  // contents.
  void Discard(std::size_t begin, std::size_t end) const;

 private:
  char* data_ = nullptr;
  std::size_t bytes_ = 0;
  std::size_t mapped_bytes_ = 0;  // Zero if it came from malloc.
};

}  // namespace spillway::detail
