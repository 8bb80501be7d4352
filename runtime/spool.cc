#include "spool.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "hash.h"

namespace spillway::detail {
namespace {

constexpr std::size_t kMaxSlabBytes = 4 * kHugePageBytes;

}  // namespace

Spool::~Spool() {
  for (const Stored& stored : stored_) {
    if (stored.extent.file != nullptr) stored.extent.Discard();
  }
}

char* Spool::TryAllocate(std::size_t bytes) {
  if (session_.options.spill != Spill::kAuto) return nullptr;
  if (slabs_.empty() || slabs_.back().used_bytes + bytes > slabs_.back().memory.size()) {
    const std::size_t larger = slabs_.empty() ? 0 : 2 * slabs_.back().memory.size();
    const std::size_t slab_bytes = std::max(bytes, std::min(larger, kMaxSlabBytes));
    std::optional<Lease> lease =
        session_.budget->TryTake(slab_bytes, session_.budget->total_bytes() / 2);
    if (!lease) return nullptr;
    slabs_.push_back({std::move(*lease), Pages(slab_bytes)});
  }
  Slab& slab = slabs_.back();
  return slab.memory.data() + std::exchange(slab.used_bytes, slab.used_bytes + bytes);
}

std::size_t Spool::Store(std::string_view bytes) {
  std::unique_lock lock(mutex_);
  const std::size_t ticket = stored_.size();
  Stored& stored = stored_.emplace_back();
  char* const to = TryAllocate(bytes.size());
  lock.unlock();
  if (to != nullptr) {
    stored.bytes = {to, Copy(to, bytes)};
  } else {
    stored.extent = session_.spill_files.Append(writer_ + ticket, bytes);
    stored.checksum = Hash(bytes);
  }
  return ticket;
}

void Spool::Append(std::string_view name, std::size_t ticket) {
  const std::scoped_lock lock(mutex_);
  const Stored& stored = stored_[ticket];
  pieces_.push_back({std::string(name), total_bytes_, &stored});
  total_bytes_ += stored.bytes.size() + stored.extent.bytes;
}

std::string_view Spool::Read(std::size_t index, ByteBuffer& scratch) const {
  const Stored& piece = *pieces_[index].stored;
  const Extent& extent = piece.extent;
  if (extent.file == nullptr) return piece.bytes;
  scratch.Truncate(0);
  char* const to = scratch.Reserve(extent.bytes);
  const std::string_view bytes(to, extent.file->ReadAt({to, extent.bytes}, extent.offset));
  if (Hash(bytes) != piece.checksum) extent.ThrowDamaged();
  return bytes;
}

}  // namespace spillway::detail
