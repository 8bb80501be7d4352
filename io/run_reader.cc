#include "run_reader.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace spillway::detail {

void RunReader::Open(const SortedRun& run, std::uint64_t begin, std::uint64_t end,
                     std::size_t buffer_bytes) {
  run_ = &run;
  offset_ = begin;
  end_ = end;
  buffer_bytes_ = buffer_bytes;
  ahead_ =
      run.on_disk() ? std::string_view() : std::string_view(run.memory.data() + begin, end - begin);
}

bool RunReader::Next(BlockCodec& codec, RunBlock& block) {
  if (offset_ >= end_) return false;
  Fill(sizeof(BlockHeader));
  const auto header = Load<BlockHeader>(ahead_.data());
  const std::size_t bytes = sizeof header + header.stored_bytes;
  Fill(bytes);
  if (run_->on_disk() && header.checksum != BlockChecksum(ahead_.substr(0, bytes))) {
    run_->ThrowDamaged();
  }
  block = {offset_, header.partition, ahead_.substr(sizeof header, header.stored_bytes)};
  if (header.stored_bytes != header.raw_bytes) {
    char* const raw = raw_.Reserve(header.raw_bytes);
    if (!codec.Decompress(block.records, {raw, header.raw_bytes})) run_->ThrowDamaged();
    block.records = {raw, header.raw_bytes};
  }
  ahead_.remove_prefix(bytes);
  offset_ += bytes;
  return true;
}

void RunReader::Close() {
  for (ByteBuffer* buffer : {&stored_, &raw_}) {
    if (buffer->capacity() > 2 * buffer_bytes_) *buffer = ByteBuffer();
  }
}

void RunReader::Fill(std::size_t bytes) {
  if (ahead_.size() >= bytes) return;
  if (bytes > std::min<std::uint64_t>(end_ - offset_, run_->largest_block_bytes))
    run_->ThrowDamaged();
  const std::size_t wanted =
      std::min<std::uint64_t>(std::max(bytes, buffer_bytes_), end_ - offset_);
  // The old buffer has to outlive the move of its unread bytes.
  ByteBuffer old;
  if (stored_.capacity() <= std::max(wanted, buffer_bytes_)) std::swap(old, stored_);
  char* const to = stored_.Reserve(std::max(wanted, buffer_bytes_));
  if (!ahead_.empty()) std::memmove(to, ahead_.data(), ahead_.size());
  run_->Read({to + ahead_.size(), to + wanted}, offset_ + ahead_.size());
  ahead_ = {to, wanted};
}

}  // namespace spillway::detail
