#include "spool.h"

#include <optional>
#include <utility>

#include "hash.h"

namespace spillway::detail {

Spool::~Spool() {
  for (const Piece& piece : pieces_) {
    if (piece.extent.file != nullptr) piece.extent.Discard();
  }
}

void Spool::Append(std::string_view name, std::string_view bytes) {
  Piece piece{std::string(name), total_bytes_};
  std::optional<Lease> lease;
  if (session_.options.spill == Spill::kAuto) {
    lease = session_.budget->TryTake(bytes.size(), session_.budget->total_bytes() / 2);
  }
  if (lease) {
    piece.lease = std::move(*lease);
    piece.bytes = bytes;
  } else {
    piece.extent = session_.spill_files.Append(writer_, bytes);
    piece.checksum = Hash(bytes);
  }
  pieces_.push_back(std::move(piece));
  total_bytes_ += bytes.size();
}

std::string_view Spool::Read(std::size_t index, ByteBuffer& scratch) const {
  const Piece& piece = pieces_[index];
  const Extent& extent = piece.extent;
  if (extent.file == nullptr) return piece.bytes;
  scratch.Truncate(0);
  char* const to = scratch.Reserve(extent.bytes);
  const std::string_view bytes(to, extent.file->ReadAt({to, extent.bytes}, extent.offset));
  if (Hash(bytes) != piece.checksum) extent.ThrowDamaged();
  return bytes;
}

}  // namespace spillway::detail
