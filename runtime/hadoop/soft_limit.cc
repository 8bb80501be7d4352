#include "hadoop/soft_limit.h"

#include <algorithm>
#include <bit>

#include "ring.h"

namespace spillway::detail {
namespace {

constexpr std::uint64_t kMetadataBytes = 16;
constexpr std::uint64_t kAddressableBytes = 4095 * kMiB;  // Offsets in it have 32 bits.

std::uint64_t WritableBytes(std::size_t bytes, std::size_t fixed_bytes) {
  if (fixed_bytes != kVariableBytes) return fixed_bytes;
  return bytes + (bytes < 128 ? 1 : 1 + (std::bit_width(bytes) + 7) / 8);
}

}  // namespace

SoftLimit::SoftLimit(const JobOps& job, const Options& options)
    : job_(job),
      capacity_bytes_(options.ring_bytes),
      limit_bytes_(std::max<std::uint64_t>(
          1, static_cast<std::uint64_t>(static_cast<double>(capacity_bytes_) *
                                        options.spill_percent))) {}

std::uint64_t SoftLimit::BytesOf(std::size_t key_bytes, std::size_t value_bytes) const {
  return kMetadataBytes + WritableBytes(key_bytes, job_.key_bytes) +
         WritableBytes(value_bytes, job_.value_bytes);
}

// The smallest records cost the most beside Hadoop's, for their headers and their sort space.
std::uint64_t SoftLimit::RingBytes() const {
  const std::uint64_t least_bytes = BytesOf(0, 0);
  const std::uint64_t largest_bytes = std::max(limit_bytes_, capacity_bytes_ - limit_bytes_);
  const std::uint64_t records = largest_bytes / least_bytes + 2;
  const std::uint64_t spill_bytes =
      records * std::max(least_bytes + kShortHeaderBytes, Ring::kRingBytesPerRecord);
  // The last record may pass the limit by as much as Hadoop's buffer has left.
  return std::min(spill_bytes + (capacity_bytes_ - largest_bytes), kAddressableBytes);
}

std::size_t SoftLimit::Admit(std::span<const Record> records) {
  std::size_t count = 0;
  for (; count < records.size() && !is_reached(); ++count) {
    used_bytes_ += BytesOf(records[count].key_bytes, records[count].value_bytes);
  }
  return count;
}

// Sorting is slower than mapping, so the rest of the buffer fills before the spill has ended. That
// shows only below a threshold of one half.
void SoftLimit::BeginSpill() {
  next_spill_bytes_ = std::max(limit_bytes_, capacity_bytes_ - next_spill_bytes_);
  used_bytes_ = 0;
}

void SoftLimit::BeginTask() {
  next_spill_bytes_ = limit_bytes_;
  used_bytes_ = 0;
}

}  // namespace spillway::detail
