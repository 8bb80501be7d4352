#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <spillway/detail/engine.h>

namespace spillway::detail {

// Says when Hadoop's sort buffer would spill. There a record takes 16 bytes, plus its key and value
// as Writables: a number as it is, and text after its length.
class SoftLimit {
 public:
  SoftLimit(const JobOps& job, const Options& options);

  // A ring of this size holds any one spill.
  std::uint64_t RingBytes() const;

  // Counts records up to the one that reaches the limit, and returns how many.
  std::size_t Admit(std::span<const Record> records);
  bool is_reached() const { return used_bytes_ >= next_spill_bytes_; }
  void BeginSpill();
  void BeginTask();

 private:
  std::uint64_t BytesOf(std::size_t key_bytes, std::size_t value_bytes) const;

  const JobOps& job_;
  std::uint64_t capacity_bytes_;
  std::uint64_t limit_bytes_;
  std::uint64_t next_spill_bytes_ = limit_bytes_;
  std::uint64_t used_bytes_ = 0;
};

}  // namespace spillway::detail
